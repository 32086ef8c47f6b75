// From the types and shapes of a quantised tensor's parts to its encoding.
#pragma once

#include <optional>
#include <vector>

#include "sim/io/tensors/encoded_tensor.h"
#include "sim/io/tensors/layouts.h"

namespace mxtc::tensors {

/// What a producer's conventions or records add to the types and shapes.
struct EncodingHints {
  /// The element in U8 or I8 codes, named by its MX format, and the bits that each one takes.
  std::optional<golden::Format> element;
  int code_bits = 0;
  /// Elements of a row that share a one-byte scale; by default 32 for E8M0 and 16 for E4M3.
  std::int64_t block_size = 0;
  std::vector<TileSize> tile_sizes;
  CodeOrder order = CodeOrder::kLowBitsFirst;
  bool has_swizzled_scales = false;
  bool tensor_scale_divides = false;
  bool tensor_scale_is_optional = false;  ///< For NVFP4.
};

/// Throws InputError if the parts have no reading, or more than one.
[[nodiscard]] EncodedTensor infer_encoding(const Parts& parts, const EncodingHints& hints);

/// The part of that which follows from the scales, for a tensor whose codes are already described.
/// `element` is empty for integers.
void attach_scales(const Parts& parts, const EncodingHints& hints,
                   std::optional<golden::Format> element, EncodedTensor& tensor);

/// Whether `codes` has `byte_count` bytes for each scale of a row, and the same rows as `scales`.
[[nodiscard]] bool has_bytes_per_scale(const Tensor& codes, const Tensor& scales, int byte_count);

/// The factor that `value` stands for. Throws InputError unless that is positive and normal.
[[nodiscard]] float check_tensor_scale(float value, bool divides = false);

}  // namespace mxtc::tensors
