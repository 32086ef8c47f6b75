// The golden engine on a CUDA device, with the bits that the CPU gives.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>

#include "golden/cuda/backend.h"
#include "golden/gemm.h"

namespace mxtc::golden::cuda {

/// Returns device memory that is aligned to 16 bytes. Its owner may release it while work that
/// uses it is still queued, so reuse must be ordered on the queue, as in PyTorch's allocator.
using Allocator = std::function<std::shared_ptr<std::byte>(std::size_t size)>;

/// Queues work on one stream of one device, and does not wait for it unless stated.
///
///   const Device device({.device = 0});
///   const Matrix d = device.download(device.gemm(device.upload(make_plan(problem))));
///
/// The data and scales of a `Matrix` are device pointers here, aligned to the size of an element.
class Device {
 public:
  /// Throws std::runtime_error without the CUDA back end or the device. The first use of a device
  /// compares its results with the CPU's, and throws if a bit differs. The default allocator is
  /// cudaMalloc.
  explicit Device(Queue queue = {}, Allocator allocator = {});

  // These copy between the host and the device, and wait.
  [[nodiscard]] Matrix upload(const Matrix& matrix) const;
  [[nodiscard]] Plan upload(Plan plan) const;
  [[nodiscard]] Matrix download(const Matrix& matrix) const;

  /// As `golden::gemm(make_plan(problem))`.
  [[nodiscard]] Matrix gemm(const Gemm& problem) const;
  [[nodiscard]] Matrix gemm(const Plan& plan) const;
  /// As `golden::quantize`. It waits for an automatic tensor scale.
  [[nodiscard]] Matrix quantize(const Matrix& source, const QuantizeOptions& options) const;
  /// As `golden::decode`.
  [[nodiscard]] Matrix decode(const Matrix& matrix) const;

  [[nodiscard]] const DeviceProperties& get_properties() const { return properties_; }

 private:
  void require_tested() const;
  void load(const LoadArguments& arguments) const;
  /// Allocates the codes of `arguments.result`, and fills them.
  [[nodiscard]] Matrix convert(LoadArguments arguments) const;
  /// `needs_amax` tells for A and B whether the plan's tensor scale is still to be computed.
  [[nodiscard]] Matrix multiply(const Plan& plan, std::array<bool, 2> needs_amax) const;

  const Backend* backend_;
  Queue queue_;
  Allocator allocator_;
  DeviceProperties properties_;
};

}  // namespace mxtc::golden::cuda
