// The rows in a sweep's directory, after a run or as stored.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/study/sweep/description.h"
#include "sim/study/sweep/journal.h"

namespace mxtc::sweep {

inline constexpr std::string_view kJournalFile = "journal";
inline constexpr std::string_view kResultsFile = "results.csv";
inline constexpr std::string_view kLayersFile = "layers.csv";
inline constexpr std::string_view kReportFile = "report.html";

struct RowCounts {
  std::int64_t resumed = 0;  ///< Rows that the directory already had.
  std::int64_t merged = 0;
  std::int64_t computed = 0;
};

struct Outcome {
  /// Throws InputError if a row does not fit the description.
  Outcome(Description description, Journal journal, RowCounts counts);

  [[nodiscard]] std::filesystem::path get_directory() const { return journal.file().parent_path(); }
  [[nodiscard]] const std::vector<std::int64_t>& get_points(Status status) const {
    return points_by_status.at(static_cast<std::size_t>(status));
  }

  Description description;
  Journal journal;
  RowCounts counts;
  std::array<std::vector<std::int64_t>, kStatusNames.size()> points_by_status{};
  std::optional<std::int64_t> best_point;  ///< The first of equals.
  double best_score = 0;
};

/// Reads a directory that any release up to this one wrote, without its config or input files.
/// Throws InputError.
[[nodiscard]] Outcome load_outcome(const std::filesystem::path& directory);

}  // namespace mxtc::sweep
