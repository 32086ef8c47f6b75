// SCALE-Sim topology files: a CSV of GEMMs, or of convolutions.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sim/io/workload/layer.h"

namespace mxtc::workload {

/// Columns are found by their headings. A convolution becomes the GEMM that SCALE-Sim gives it:
/// output pixels × filters × window. Throws InputError naming the line, the column and the value.
[[nodiscard]] LayerList read_topology(const std::filesystem::path& file);

/// As `read_topology`, with `source` for the file's name in messages.
[[nodiscard]] LayerList parse_topology(std::string_view text, const std::string& source);

}  // namespace mxtc::workload
