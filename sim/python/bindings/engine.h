// Runs the golden model where its matrices are: on the host, or on PyTorch's current CUDA stream.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "golden/cuda/device.h"
#include "sim/python/bindings/bindings.h"

namespace mxtc::python {

/// The deleter of a `Matrix::owner` whose memory is a CUDA tensor. It marks a matrix as on a
/// device.
struct TensorOwner {
  nb::object tensor;
  int device;

  void operator()(std::byte* /*data*/) {
    const nb::gil_scoped_acquire acquired;
    tensor.reset();
  }
};

/// The pointer that a Python integer holds.
[[nodiscard]] inline std::byte* to_pointer(nb::handle address) {
  return std::bit_cast<std::byte*>(nb::cast<std::uintptr_t>(address));
}

/// Null for a matrix on the host.
[[nodiscard]] inline const TensorOwner* find_tensor_owner(const golden::Matrix& matrix) {
  return std::get_deleter<TensorOwner>(matrix.owner);
}

/// Empty for a matrix on the host.
[[nodiscard]] std::optional<int> get_device_index(const golden::Matrix& matrix);

/// Uses PyTorch's current stream and its allocator. Needs the GIL.
[[nodiscard]] golden::cuda::Device open_device(int index);

// These need the GIL, and release it for work on the host. `threads` applies only there.
[[nodiscard]] golden::Matrix run_gemm(const golden::Gemm& problem, int threads);
[[nodiscard]] golden::Matrix run_quantize(const golden::Matrix& source,
                                          const golden::QuantizeOptions& options, int threads);
[[nodiscard]] golden::Matrix run_decode(const golden::Matrix& matrix);
[[nodiscard]] golden::Matrix copy_to_host(const golden::Matrix& matrix);

}  // namespace mxtc::python
