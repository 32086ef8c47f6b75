// Which elements each scale serves, from the shapes of a tensor and of its scales.
#pragma once

#include <optional>
#include <span>

#include "sim/io/tensors/quantization_config.h"
#include "sim/io/tensors/tensor.h"

namespace mxtc::tensors {

/// Both have the tensor's rank.
struct ScaleGrid {
  Shape scale_shape;
  Shape tile_shape;
};

/// Finds one scale for the tensor, or for each expert, row, column or tile. A tile's size is the
/// first of `stated_tiles` that fits, or else a power of two. Empty if the shapes fit no such
/// arrangement, or more than one.
[[nodiscard]] std::optional<ScaleGrid> find_scale_grid(const Shape& shape, const Shape& scale_shape,
                                                       std::span<const TileSize> stated_tiles);

}  // namespace mxtc::tensors
