// What a checkpoint's config.json says about its weights that their types and shapes do not.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace mxtc::tensors {

/// The rows and columns that share a scale.
using TileSize = std::array<std::int64_t, 2>;

/// Each member pools all of the config's groups of layers.
struct QuantizationConfig {
  std::vector<TileSize> tile_sizes;
  std::set<std::string> element_types;  ///< As AMD Quark names them, such as "fp6_e2m3".
  std::set<std::string> scale_types;    ///< Likewise, such as "e8m0".
};

/// Empty if the file has no quantization_config or is not strict JSON: Python also writes Infinity.
[[nodiscard]] QuantizationConfig read_quantization_config(const std::filesystem::path& file);

}  // namespace mxtc::tensors
