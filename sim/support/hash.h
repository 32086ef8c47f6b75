// The one hash of contents. Its values are stored, so they are the same in every build and release.
#pragma once

#include <string>
#include <string_view>

namespace mxtc {

/// XXH3-128 as 32 hex digits, which `xxhsum -H2` also prints.
[[nodiscard]] std::string hash_bytes(std::string_view bytes);

}  // namespace mxtc
