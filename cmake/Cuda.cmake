# Enables the CUDA language, and sets MXTC_HAS_CUDA, where it is requested and installed.
if(NOT MXTC_CUDA)
  return()
endif()

# nvcc 13 rejects GCC 16 as its host compiler, and C++23.
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDACXX PATHS /usr/local/cuda/bin)
find_program(CMAKE_CUDA_HOST_COMPILER NAMES g++-15 g++-14 g++-13 g++-12)
if(NOT CMAKE_CUDA_COMPILER OR NOT CMAKE_CUDA_HOST_COMPILER)
  message(STATUS "Building without the CUDA back end, which needs nvcc and one of g++-12 to g++-15")
  return()
endif()
set(CMAKE_CUDA_ARCHITECTURES 80 90a-real CACHE STRING "The GPUs for which to compile the kernels")
enable_language(CUDA)
set(MXTC_HAS_CUDA ON)
