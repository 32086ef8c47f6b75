workload: {m: 70, n: 40, k: 200}
sweep:
  numerics.a.format, numerics.b.format: [mxfp4, mxfp8_e4m3]
  core.tile.m, core.tile.n: [[32, 32], [48, 32], [64, 32]]
