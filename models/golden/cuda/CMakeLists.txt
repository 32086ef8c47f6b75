# The kernels are a library of their own that is loaded on first use, so a program starts, and a
# package installs, without CUDA.
if(NOT MXTC_HAS_CUDA)
  return()
endif()

add_library(mxtc_cuda MODULE backend.cu)
target_include_directories(mxtc_cuda PRIVATE ${PROJECT_SOURCE_DIR}/models)
set_target_properties(mxtc_cuda PROPERTIES
  CUDA_STANDARD 20 CUDA_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF
  COMPILE_OPTIONS "--expt-relaxed-constexpr;--fmad=false"
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mxtc)
