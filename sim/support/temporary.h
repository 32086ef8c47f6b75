// Directories with names that no other run uses.
#pragma once

#include <filesystem>
#include <string_view>

#include "sim/support/process.h"

namespace mxtc {

/// Creates a directory in `parent` whose name starts with `prefix` and is new.
[[nodiscard]] std::filesystem::path make_unique_directory(const std::filesystem::path& parent,
                                                          std::string_view prefix);

/// A new directory, removed with its contents however the process ends.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(std::string_view prefix, const std::filesystem::path& parent =
                                                           std::filesystem::temp_directory_path());

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  CleanupProcess cleanup_process_;
};

}  // namespace mxtc
