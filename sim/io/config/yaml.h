// YAML text into a tree, within limits.
#pragma once

#include <cstddef>
#include <string_view>

#include "sim/io/config/node.h"

namespace mxtc::config {

inline constexpr std::size_t kMaxYamlBytes = 1 << 20;
inline constexpr std::size_t kMaxYamlDepth = 32;
inline constexpr std::size_t kMaxYamlValues = 500'000;  ///< With every alias written out.

/// The nodes get `origin`'s source, and line numbers unless its line is 0. Throws InputError.
[[nodiscard]] Node parse_yaml(std::string_view text, const Origin& origin);

}  // namespace mxtc::config
