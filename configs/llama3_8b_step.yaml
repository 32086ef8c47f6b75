# One training step of Llama 3 8B on one core: every GEMM of the three passes, timing only.
recipe:
  name: mxfp4_nearest
  weight_gradient: {a: {rounding: stochastic}, b: {rounding: stochastic}, hadamard: signed}
workload:
  model: models/llama3_8b.json
  sequence: 4096
