#include "sim/io/tensors/shard_index.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace mxtc::tensors {
namespace {

// The check is lexical, because a download cache holds shards as links to another directory.
bool is_inside_directory(const std::string& shard_name) {
  const std::filesystem::path path(shard_name);
  return !shard_name.empty() && !shard_name.contains('\0') && path.is_relative() &&
         !std::ranges::contains(path, "..");
}

}  // namespace

ShardIndex read_shard_index(const std::filesystem::path& file) {
  using Event = nlohmann::json::parse_event_t;
  ShardIndex index;
  bool is_in_weight_map = false;
  std::string tensor_name;
  // A parsed document would keep only the last of two equal keys, so entries are taken as events.
  const auto handle_event = [&](int depth, Event event, const nlohmann::json& item) {
    if (depth == 1 && event == Event::key) return is_in_weight_map = item == "weight_map";
    if (depth < 2 || !is_in_weight_map) return depth < 2;
    if (event == Event::key) {
      tensor_name = item;
      return true;
    }
    if (tensor_name.empty() || !item.is_string()) {
      throw InputError("{}: weight_map must map tensor names to file names, and {} has none",
                       file.string(), quote_text(tensor_name));
    }
    const std::string shard_name = item;
    if (!is_inside_directory(shard_name)) {
      throw InputError(
          "{}: weight_map gives {} for tensor {}; a shard must be a relative path inside the "
          "index's directory",
          file.string(), quote_text(shard_name), quote_text(tensor_name));
    }
    const auto shard = file.parent_path() / std::filesystem::path(shard_name).lexically_normal();
    if (!index.try_emplace(tensor_name, shard).second) {
      throw InputError("{}: weight_map lists tensor {} twice", file.string(),
                       quote_text(tensor_name));
    }
    return false;
  };
  try {
    std::ignore = nlohmann::json::parse(read_file(file, kMaxShardIndexBytes), handle_event);
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: is not valid JSON in UTF-8: {}", file.string(),
                     make_printable(std::string_view(error.what()).substr(0, 160)));
  }
  if (index.empty()) {
    throw InputError("{}: has no weight_map with entries, so it is not a checkpoint's index",
                     file.string());
  }
  return index;
}

}  // namespace mxtc::tensors
