#include "sim/support/hash.h"

#include <xxhash.h>

#include <format>

namespace mxtc {

std::string hash_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace mxtc
