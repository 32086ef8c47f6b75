# FP8 as an Ada Lovelace GPU sums it: 16 products a step, cut to 13 fraction bits.
numerics:
  a: {format: fp8_e4m3}
  b: {format: fp8_e4m3}
  accumulate: ada
workload: {m: 64, n: 64, k: 256, values: heavy_tailed}
