# FP16 as a V100 sums it: 4 products a step, cut to 23 fraction bits.
numerics:
  a: {format: fp16}
  b: {format: fp16}
  accumulate: volta
workload: {m: 64, n: 64, k: 256, values: heavy_tailed}
