# An exact lane without the FP4 datapath.
numerics:
  a: {format: mxfp8_e4m3}
  b: {format: mxfp8_e5m2}
