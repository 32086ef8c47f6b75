// What the fuzzers share.
#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string_view>

#include "sim/support/temporary.h"

namespace mxtc {

/// Any other exception is a finding.
template <typename Read>
void read_or_refuse(const Read& read) {
  try {
    static_cast<void>(read());
  } catch (const std::invalid_argument&) {  // Expected for most inputs.
  }
}

/// For the readers that take a path. Each call overwrites the last one's file.
inline std::filesystem::path as_file(std::string_view text) {
  static const TemporaryDirectory directory("mxtc-fuzz");
  std::filesystem::path file = directory.path() / "input";
  std::ofstream(file) << text;
  return file;
}

}  // namespace mxtc
