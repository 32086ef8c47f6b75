// A Transformer from the text of a config.json.
#pragma once

#include <string>

#include "sim/io/workload/transformer.h"
#include "sim/support/files.h"
#include "sim/support/temporary.h"

namespace mxtc::workload {

inline Transformer parse_model(const std::string& text) {
  const TemporaryDirectory directory("mxtc-test");
  write_file(directory.path() / "config.json", text);
  return read_transformer(directory.path() / "config.json");
}

}  // namespace mxtc::workload
