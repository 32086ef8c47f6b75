// CSV text to cells and back, through libcsv.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mxtc::workload {

struct CsvRow {
  int line = 0;                    ///< Where the row ends, from 1.
  std::vector<std::string> cells;  ///< Without the spaces around them.
};

/// Empty lines give no row.
[[nodiscard]] std::vector<CsvRow> parse_csv(std::string_view text, char separator = ',');

/// One cell, quoted where it must be. Text that a spreadsheet would run as a formula gets a
/// leading apostrophe.
[[nodiscard]] std::string format_csv_cell(std::string_view text);

}  // namespace mxtc::workload
