#include "sim/study/sweep/outcome.h"

#include <algorithm>
#include <format>
#include <utility>

#include "sim/study/sweep/format1.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace mxtc::sweep {

Outcome::Outcome(Description sweep_description, Journal sweep_journal, RowCounts row_counts)
    : description(std::move(sweep_description)),
      journal(std::move(sweep_journal)),
      counts(row_counts) {
  const std::vector<std::string>& columns = description.schema.columns;
  const std::size_t objective_index =
      std::ranges::find(columns, description.schema.objective.column) - columns.begin();
  journal.for_each_row([&](std::int64_t point, const Row& row) {
    const bool needs_results = row.status == Status::kOk || !row.results.empty();
    if (!description.grid.contains(point) ||
        (needs_results && row.results.size() != columns.size())) {
      throw InputError("{}: point {} with {} results does not fit {} points with {} columns",
                       journal.file().string(), point, row.results.size(), description.grid.size(),
                       columns.size());
    }
    points_by_status.at(static_cast<std::size_t>(row.status)).push_back(point);
    if (row.status != Status::kOk) return;
    const std::optional<double> score = get_number(row.results.at(objective_index));
    if (score && (!best_point || *score > best_score)) {
      best_point = point;
      best_score = *score;
    }
  });
}

Outcome load_outcome(const std::filesystem::path& directory) {
  const std::filesystem::path file = directory / kJournalFile;
  if (std::error_code error; !std::filesystem::exists(file, error)) {
    throw InputError("{}: has no file '{}'; expected the --out directory of `mxtc sweep`",
                     directory.string(), kJournalFile);
  }
  Journal journal(file, Journal::Access::kLockedRead);
  const bool is_format1 = journal.header() && journal.header()->format == 1;
  if (!is_format1 && journal.description().empty()) {
    throw InputError(
        "{}: has no intact description of its sweep; run the sweep again to restore it",
        file.string());
  }
  Description description =
      is_format1 ? import_format1(journal) : decode_description(journal.description());
  if (journal.damaged_line_count() > 0 && journal.size() < description.grid.size()) {
    description.add_note(std::format("damaged lines of the journal were skipped: {}",
                                     format_count(journal.damaged_line_count())));
  }
  const RowCounts counts{.resumed = journal.size()};
  return {std::move(description), std::move(journal), counts};
}

}  // namespace mxtc::sweep
