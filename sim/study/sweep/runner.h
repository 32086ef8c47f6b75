// Computes the points of a sweep on many cores, into a directory from which it can resume.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "sim/study/sweep/outcome.h"
#include "sim/support/input_file.h"

namespace mxtc::sweep {

struct Sweep {
  Description description;
  /// A hash of all that the results depend on, apart from the release and the input files.
  std::string key;
  /// Runs in a worker. std::invalid_argument makes the point impossible, unless a ResourceError
  /// caused it. That and any other exception make it failed.
  std::function<Row(std::int64_t point)> evaluate;
  /// Opens the files that `evaluate` does, in the same order, and simulates nothing.
  std::function<void(std::int64_t point)> inspect = [](std::int64_t /*point*/) {};
  /// The input files as they were before the first point.
  std::vector<FileRead> initial_reads;
};

struct SweepOptions {
  std::filesystem::path output_directory;
  int jobs = 1;
  Shard shard;
  std::vector<std::filesystem::path> merge_directories;  ///< Their rows are copied in first.
};

/// Rows reach results.csv as they come, and are sorted at the end. Throws InputError, with nothing
/// changed, if a directory holds anything but this sweep's results, and with the journal intact if
/// an input file changes during the run.
[[nodiscard]] Outcome run_sweep(const Sweep& sweep, const SweepOptions& options);

}  // namespace mxtc::sweep
