find_package(Boost CONFIG REQUIRED COMPONENTS context)

# A library with the CUDA back end's name and kernels that runs on the host.
add_library(cuda_emulator SHARED emulator/backend.cpp emulator/scheduler.cpp)
target_include_directories(cuda_emulator BEFORE PRIVATE emulator)
target_link_libraries(cuda_emulator PRIVATE mxtc::golden Boost::context)
target_compile_options(cuda_emulator PRIVATE -O1 -fno-strict-aliasing)
set_target_properties(cuda_emulator PROPERTIES
  OUTPUT_NAME mxtc_cuda LIBRARY_OUTPUT_DIRECTORY emulated CXX_VISIBILITY_PRESET hidden)

# ctest runs these on the emulator. Started directly, the program uses the GPU.
mxtc_test(cuda
  SOURCES gemm_test.cpp quantize_test.cpp self_test_test.cpp
  LIBRARIES mxtc::golden mxtc::tensors
  PROPERTIES ENVIRONMENT_MODIFICATION
    LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}/emulated)
add_dependencies(cuda_test cuda_emulator)
set_target_properties(cuda_test PROPERTIES BUILD_RPATH ${PROJECT_BINARY_DIR}/lib/mxtc)

if(MXTC_HAS_CUDA)
  add_library(wgmma STATIC wgmma.cu)
  target_include_directories(wgmma PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/models)
  set_target_properties(wgmma PROPERTIES
    CUDA_STANDARD 20 CUDA_ARCHITECTURES 90a-real EXPORT_COMPILE_COMMANDS OFF)
  mxtc_test(hopper SOURCES hopper_test.cpp LIBRARIES mxtc::golden mxtc::tensors wgmma)
  add_dependencies(hopper_test mxtc_cuda)
  set_target_properties(hopper_test PROPERTIES BUILD_RPATH ${PROJECT_BINARY_DIR}/lib/mxtc)
endif()
