// The readers that the table of layouts names: each adds its producer's conventions and records to
// what the types and shapes say. They throw InputError.
#pragma once

#include <string_view>

#include "sim/io/tensors/encoded_tensor.h"
#include "sim/io/tensors/layouts.h"

namespace mxtc::tensors {

// Patterns of the further state that they read.
inline constexpr std::string_view kComfyMarker = "comfy_quant";
inline constexpr std::string_view kUnpackedShape = "*_shape";
inline constexpr std::string_view kWeightFormat = "weight_format";
inline constexpr std::string_view kQuantMap = "*.quant_map";
inline constexpr std::string_view kNestedAbsmax = "*.nested_absmax";
inline constexpr std::string_view kNestedQuantMap = "*.nested_quant_map";
inline constexpr std::string_view kNf4State = "*.quant_state.bitsandbytes__nf4";
inline constexpr std::string_view kFp4State = "*.quant_state.bitsandbytes__fp4";

[[nodiscard]] EncodedTensor describe_by_types(const Parts& parts);
[[nodiscard]] EncodedTensor describe_mxtc(const Parts& parts);
[[nodiscard]] EncodedTensor describe_deepseek(const Parts& parts);
[[nodiscard]] EncodedTensor describe_torchao(const Parts& parts);
[[nodiscard]] EncodedTensor describe_compressed_tensors(const Parts& parts);
[[nodiscard]] EncodedTensor describe_with_comfy_marker(const Parts& parts);
[[nodiscard]] EncodedTensor describe_bitsandbytes_4bit(const Parts& parts);
[[nodiscard]] EncodedTensor describe_bitsandbytes_8bit(const Parts& parts);

}  // namespace mxtc::tensors
