// A sweep's CSV files, in its journal's directory.
#pragma once

#include <cstdint>
#include <filesystem>

#include "sim/study/sweep/outcome.h"
#include "sim/support/descriptor.h"

namespace mxtc::sweep {

/// Replaces results.csv, with the rows in order.
void write_results(const Description& description, const Journal& journal);
/// Replaces results.csv and, if points have layers, layers.csv.
void write_csv_files(const Outcome& outcome);

/// Adds rows to a results.csv as they come.
class ResultsAppender {
 public:
  ResultsAppender(const Description& description, const std::filesystem::path& directory);

  /// The row is written whole or not at all: on a full disk, half would read as other numbers.
  void append_row(std::int64_t point, const Row& row);

 private:
  const Description& description_;
  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace mxtc::sweep
