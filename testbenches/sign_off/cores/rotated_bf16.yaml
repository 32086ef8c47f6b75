# Products that reach the lower limit of a step's exponent, which a rotation moves.
numerics:
  a: {format: bf16}
  b: {format: bf16}
  hadamard: plain
