// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <string_view>

#include "sim/io/tensors/tensor.h"
#include "sim/support/files.h"

namespace mxtc::tensors {

[[nodiscard]] bool is_npy(const Bytes& file);

/// Any floating-point type, byte order and axis order; a long double is narrowed to odd. The data
/// is copied only if it must be rearranged. `name` stands for the file in messages.
[[nodiscard]] Tensor read_npy(const Bytes& file, std::string_view name);

/// Writes an F16, F32 or F64 tensor, but does not commit.
void write_npy(OutputFile& file, const Tensor& tensor);

}  // namespace mxtc::tensors
