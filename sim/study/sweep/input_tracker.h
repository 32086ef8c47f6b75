// Keeps all rows of a sweep on the same contents of its input files.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "sim/study/sweep/runner.h"

namespace mxtc::sweep {

/// Whether `error`, or a cause of it, is a ResourceError.
[[nodiscard]] bool is_resource_error(const std::exception& error);

/// The first contents that this run reads from a path are the only ones that it accepts from it.
/// A function that finds others throws InputError, which names the file.
class InputTracker {
 public:
  explicit InputTracker(const Sweep& sweep);

  /// For a record that a worker has just computed.
  void check_new_record(std::string_view record);
  /// Hashes every file that has been read and still exists.
  void check_current_files();

  /// Erases the records that must be computed again: failed ones, and impossible ones whose files
  /// differ now. Throws InputError if the files of an ok record differ or cannot be read.
  void erase_stale_records(Journal& journal);

 private:
  void check_reads(std::span<const FileRead> reads);
  /// Why `point` would not read the contents in `stored_reads` now; empty if it would.
  [[nodiscard]] std::string find_difference(std::int64_t point,
                                            std::span<const FileRead> stored_reads);

  const Sweep& sweep_;
  std::map<std::filesystem::path, std::string> hashes_;
  std::set<std::string, std::less<>> checked_read_lists_;
  std::map<std::string, std::string> differences_;
};

}  // namespace mxtc::sweep
