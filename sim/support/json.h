// JSON as the program writes it.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace mxtc {

using Json = nlohmann::ordered_json;

// Both replace bytes that are not UTF-8, as a path may have.

[[nodiscard]] inline std::string format_indented_json(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace);
}

[[nodiscard]] inline std::string format_compact_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace mxtc
