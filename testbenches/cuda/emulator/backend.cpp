// The product's kernels, compiled for the host against the headers in this directory.
#include "golden/cuda/backend.cu"
