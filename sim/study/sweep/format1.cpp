#include "sim/study/sweep/format1.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <span>

#include "sim/io/workload/csv.h"
#include "sim/study/sweep/outcome.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace mxtc::sweep {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 33;

/// The two kinds of sweep in 0.1.0, each known by the column that follows its keys.
const std::map<std::string, Objective> kObjectivesByFirstColumn{
    {"cycles", {"tflops", "Throughput", "TFLOP/s"}},
    {"tokens_per_second", {"tokens_per_second", "Projected throughput", "tokens/s"}}};

/// A CSV file of 0.1.0: the swept keys come first, and the point's number is last.
struct PointTable {
  Strings header;
  std::map<std::int64_t, std::vector<Strings>> lines_by_point;
};

/// Undoes the apostrophe that keeps a spreadsheet from running a cell.
void remove_formula_guard(std::string& cell) {
  if (cell.starts_with('\'') &&
      workload::format_csv_cell(cell) == workload::format_csv_cell(cell.substr(1))) {
    cell.erase(0, 1);
  }
}

PointTable read_point_table(const fs::path& file) {
  const std::string text = read_file(file, kMaxFileBytes);
  std::vector<workload::CsvRow> lines = workload::parse_csv(text);
  if (lines.empty() || lines.front().cells.back() != "point") {
    throw InputError("{}:1: expected a header that ends with the column 'point'", file.string());
  }
  PointTable table{lines.front().cells};
  for (workload::CsvRow& line : std::span(lines).subspan(1)) {
    const std::int64_t point = parse_integer(line.cells.back()).value_or(-1);
    if (line.cells.size() != table.header.size() || point < 0 || point >= kMaxPoints) {
      if (&line == &lines.back() && !text.ends_with('\n')) break;  // A torn last line.
      throw InputError("{}:{}: got {} cells that end with {}; expected {} that end with a point",
                       file.string(), line.line, line.cells.size(), quote_text(line.cells.back()),
                       table.header.size());
    }
    std::ranges::for_each(line.cells, remove_formula_guard);
    table.lines_by_point[point].push_back(std::move(line.cells));
  }
  return table;
}

/// A page that lists its points was itself derived from results.csv, which may have grown since.
std::optional<Description> read_page_description(const fs::path& file) try {
  constexpr std::string_view kOpeningTag = R"(<script id="sweep" type="application/json">)";
  const std::string page = read_file(file, kMaxFileBytes);
  const std::size_t tag_offset = page.find(kOpeningTag);
  if (tag_offset == std::string::npos) return std::nullopt;
  const std::string_view data = std::string_view(page).substr(tag_offset + kOpeningTag.size());
  Description description = decode_description(data.substr(0, data.find("</script>")));
  return description.grid.listed_steps() ? std::nullopt : std::optional(description);
} catch (const InputError&) {
  return std::nullopt;
}

/// A type is chosen only if it prints as the same text.
Cell parse_cell(const std::string& text) {
  if (text.empty()) return {};
  if (const auto integer = parse_integer(text); integer && std::to_string(*integer) == text) {
    return *integer;
  }
  const auto number = parse_number(text);
  return number && std::format("{}", *number) == text ? Cell(*number) : Cell(text);
}

Cells parse_cells(const Strings& line, std::size_t first, std::size_t count) {
  return std::span(line).subspan(first, count) | std::views::transform(parse_cell) |
         std::ranges::to<Cells>();
}

/// results.csv and layers.csv.
class CsvFiles {
 public:
  explicit CsvFiles(const fs::path& directory)
      : results_file_(directory / kResultsFile), results_(read_point_table(results_file_)) {
    const Strings& header = results_.header;
    const auto first_column = std::ranges::find_if(
        header, [](const std::string& name) { return kObjectivesByFirstColumn.contains(name); });
    if (first_column == header.begin() || header.end() - first_column <= kTrailingColumnCount) {
      throw InputError("{}:1: expected the swept keys, and then 'cycles' or 'tokens_per_second'",
                       results_file_.string());
    }
    keys_.assign(header.begin(), first_column);
    schema_ = {.columns = {first_column, header.end() - kTrailingColumnCount},
               .objective = kObjectivesByFirstColumn.at(*first_column)};
    if (fs::exists(directory / kLayersFile)) layers_ = read_point_table(directory / kLayersFile);
  }

  /// Throws InputError if a point has other results here than in the journal.
  void reconcile_rows(Journal& journal) const {
    for (const auto& [point, lines] : results_.lines_by_point) {
      const Row row = parse_row(point);
      if (!journal.contains(point)) {
        journal.insert_record(point, encode_record(row));
        continue;
      }
      const Row stored = journal.read_row(point);
      if (row.results.empty() || stored.results.empty()) continue;
      const double expected = get_number(stored.results.front()).value_or(0);
      const double actual = get_number(row.results.front()).value_or(0);
      constexpr double kTolerance = 1e-5;  // A spreadsheet may have saved fewer digits.
      if (std::abs(actual - expected) > kTolerance * expected) {
        throw InputError("{}: point {} has {} = {}, but the journal has {}", results_file_.string(),
                         point, schema_.columns.front(), actual, expected);
      }
    }
  }

  [[nodiscard]] Description derive_description(const Journal& journal) const {
    std::map<std::int64_t, Strings> values;
    Schema schema = schema_;
    journal.for_each_row([&](std::int64_t point, const Row& row) {
      const auto found = results_.lines_by_point.find(point);
      if (found != results_.lines_by_point.end()) values[point] = found->second.front();
      values[point].resize(keys_.size());
      if (row.layers.empty()) return;
      schema.layer_columns = {"layer",  "pass",   "m",           "n",    "k",
                              "repeat", "cycles", "utilization", "limit"};
    });
    Description description{"Sweep", make_listed_grid(keys_, values), std::move(schema)};
    description.add_note(
        "rebuilt from the results.csv of mxtc 0.1.0, which has neither the sweep's notes nor its "
        "number of points: there may be points after the last one here");
    if (schema_.objective.column == "tokens_per_second") {
      description.add_note("this is a projection, not a measurement");
    }
    const auto unlabeled_count =
        std::ranges::count(std::views::values(values), Strings(keys_.size()));
    if (unlabeled_count > 0) {
      description.add_note(
          std::format("rows whose swept values are empty because results.csv lacked them: {}",
                      unlabeled_count));
    }
    return description;
  }

 private:
  static constexpr int kTrailingColumnCount = 3;  // status, reason and point

  [[nodiscard]] Row parse_row(std::int64_t point) const {
    const Strings& line = results_.lines_by_point.at(point).front();
    const auto trailing_cells = std::span(line).last(kTrailingColumnCount);
    const auto status = find_name(trailing_cells[0], kStatusNames);
    if (!status) {
      throw InputError("{}: point {} has the status {}; expected {}", results_file_.string(), point,
                       quote_text(trailing_cells[0]), list_names(kStatusNames));
    }
    Row row{static_cast<Status>(*status), trailing_cells[1]};
    if (!line[keys_.size()].empty()) {
      row.results = parse_cells(line, keys_.size(), schema_.columns.size());
    }
    if (layers_.lines_by_point.contains(point) && layers_.header.size() > keys_.size()) {
      for (const Strings& layer : layers_.lines_by_point.at(point)) {
        row.layers.push_back(parse_cells(layer, keys_.size(), layer.size() - keys_.size() - 1));
      }
    }
    return row;
  }

  fs::path results_file_;
  PointTable results_;
  PointTable layers_;
  Strings keys_;
  Schema schema_;
};

}  // namespace

Description import_format1(Journal& journal) {
  const fs::path directory = journal.file().parent_path();
  const std::optional<Description> from_page = read_page_description(directory / kReportFile);
  if (from_page && journal.size() == from_page->grid.size()) return *from_page;
  if (!fs::exists(directory / kResultsFile)) {
    if (from_page) return *from_page;
    throw InputError("{}: has neither {} nor {}, where mxtc 0.1.0 keeps the swept values",
                     directory.string(), kResultsFile, kReportFile);
  }
  const CsvFiles csv_files(directory);
  csv_files.reconcile_rows(journal);
  return from_page ? *from_page : csv_files.derive_description(journal);
}

}  // namespace mxtc::sweep
