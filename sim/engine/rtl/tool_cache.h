// Keeps what a slow outside tool, such as Verilator or Yosys, makes of a set of source files.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace mxtc {

/// A tool works on copies in a directory of its own, so users' paths never enter its scripts.
struct StagedFile {
  std::filesystem::path name;
  std::string text;
};

/// Each under its own file name, and with a final newline. Throws InputError if one cannot be read.
[[nodiscard]] std::vector<StagedFile> read_sources(std::span<const std::filesystem::path> sources);

/// Everything that the product of a run depends on.
struct ToolRun {
  std::vector<std::filesystem::path> tools;
  std::vector<StagedFile> files;
  std::vector<std::string> arguments;
};

/// The file in the user's cache that holds this run's product; `kind`, such as "synth.json", gives
/// its directory and extension. If there is none yet, `make` is called with a temporary directory
/// of the run's files, and returns the product's bytes. The cache survives an interrupt, and of two
/// callers that want one product, one makes it while the other waits.
[[nodiscard]] std::filesystem::path get_or_build_product(
    const std::filesystem::path& kind, const ToolRun& run,
    const std::function<std::string(const std::filesystem::path& directory)>& make);

}  // namespace mxtc
