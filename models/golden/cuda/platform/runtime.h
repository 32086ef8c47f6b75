// The calls to the CUDA runtime.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#include "golden/cuda/backend.h"

namespace mxtc::golden::cuda {

inline void check_status(cudaError_t status, const char* operation) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, or the next launch would report it again.
  throw std::runtime_error(std::string("CUDA cannot ") + operation + ": " +
                           cudaGetErrorString(status));
}

/// Selects a device for this thread, and restores the caller's selection.
class DeviceGuard {
 public:
  explicit DeviceGuard(int device) : device_(device) {
    check_status(cudaGetDevice(&previous_device_), "find a device");
    if (previous_device_ != device_) check_status(cudaSetDevice(device_), "select the device");
  }
  ~DeviceGuard() {
    if (previous_device_ != device_) cudaSetDevice(previous_device_);
  }
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;

 private:
  int device_;
  int previous_device_ = 0;
};

inline DeviceProperties get_properties(int device) {
  const auto get_attribute = [&](cudaDeviceAttr attribute) {
    int value = 0;
    check_status(cudaDeviceGetAttribute(&value, attribute, device), "find the device");
    return value;
  };
  return {get_attribute(cudaDevAttrComputeCapabilityMajor) * 10 +
              get_attribute(cudaDevAttrComputeCapabilityMinor),
          get_attribute(cudaDevAttrMultiProcessorCount)};
}

inline std::byte* allocate(int device, std::size_t size) {
  const DeviceGuard guard(device);
  std::byte* bytes = nullptr;
  check_status(cudaMalloc(&bytes, size), "allocate device memory");
  return bytes;
}

inline void deallocate(std::byte* bytes) noexcept { cudaFree(bytes); }

inline void copy(Queue queue, void* destination, const void* source, std::size_t size) {
  const DeviceGuard guard(queue.device);
  const auto stream = static_cast<cudaStream_t>(queue.stream);
  check_status(cudaMemcpyAsync(destination, source, size, cudaMemcpyDefault, stream), "copy");
  check_status(cudaStreamSynchronize(stream), "complete its work");
}

inline void clear(Queue queue, void* bytes, std::size_t size) {
  const DeviceGuard guard(queue.device);
  check_status(cudaMemsetAsync(bytes, 0, size, static_cast<cudaStream_t>(queue.stream)),
               "clear device memory");
}

template <class Kernel, class Arguments>
__global__ void __launch_bounds__(Kernel::kThreadCount, Kernel::kBlocksPerMultiprocessor)
    run_kernel(const __grid_constant__ Arguments arguments) {
  extern __shared__ __align__(128) std::byte shared[];
  Kernel::run(arguments, *reinterpret_cast<typename Kernel::Shared*>(shared));
}

/// Calls Kernel::run(arguments, shared) on `block_count` blocks of Kernel::kThreadCount threads.
template <class Kernel, class Arguments>
void launch(Queue queue, std::int64_t block_count, const Arguments& arguments) {
  constexpr int kSharedSize = sizeof(typename Kernel::Shared);
  constexpr int kDefaultSharedLimit = 48 << 10;
  const DeviceGuard guard(queue.device);
  const auto kernel = run_kernel<Kernel, Arguments>;
  if (kSharedSize > kDefaultSharedLimit) {
    check_status(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedSize),
        "reserve shared memory");
  }
  kernel<<<block_count, Kernel::kThreadCount, kSharedSize,
           static_cast<cudaStream_t>(queue.stream)>>>(arguments);
  check_status(cudaGetLastError(), "launch a kernel");
}

}  // namespace mxtc::golden::cuda
