// The known-answer test that a device passes before its first use.
#pragma once

#include <optional>
#include <string>

#include "golden/cuda/device.h"

namespace mxtc::golden::cuda {

/// Runs small GEMMs through every product kernel, on the device and on the CPU. Returns a
/// description of the first result that differs.
[[nodiscard]] std::optional<std::string> run_self_test(const Device& device);

}  // namespace mxtc::golden::cuda
