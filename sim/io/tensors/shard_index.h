// The index of a sharded checkpoint: model.safetensors.index.json.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace mxtc::tensors {

inline constexpr std::size_t kMaxShardIndexBytes = 100'000'000;

/// From a tensor's name to the path of its shard.
using ShardIndex = std::map<std::string, std::filesystem::path, std::less<>>;

/// Opens no shard. Throws InputError for a malformed index, for a tensor that is listed twice, and
/// for a shard name that leaves the index's directory.
[[nodiscard]] ShardIndex read_shard_index(const std::filesystem::path& file);

}  // namespace mxtc::tensors
