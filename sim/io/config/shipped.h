// Lets a config name a device or a model that ships with the program.
#pragma once

#include <filesystem>

#include "sim/io/config/value.h"

namespace mxtc::config {

/// A name in configs/devices, or a path.
[[nodiscard]] std::filesystem::path find_device_file(const Value& name);

/// A name in configs/models, or the path of a Hugging Face config.json or of its directory.
[[nodiscard]] std::filesystem::path find_model_file(const Value& name);

}  // namespace mxtc::config
