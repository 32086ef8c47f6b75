# The lane's datapath for Volta, whose steps are half a beat.
numerics:
  a: {format: fp16}
  b: {format: fp16}
  accumulate: volta
