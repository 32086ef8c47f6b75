// What one point of a sweep gives.
#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "sim/support/input_file.h"

namespace mxtc::sweep {

using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
using Cells = std::vector<Cell>;

/// Cells with their columns' names, so that one function gives both the schema and the rows.
using Fields = std::vector<std::pair<std::string, Cell>>;

[[nodiscard]] std::vector<std::string> get_field_names(const Fields& fields);
[[nodiscard]] Cells get_field_cells(const Fields& fields);

enum class Status : std::uint8_t {
  kOk,
  kImpossible,  ///< The config is refused at this point.
  kFailed,      ///< It crashed, or lacked a file or memory. The next run retries it.
};
inline constexpr std::array<std::string_view, 3> kStatusNames{"ok", "impossible", "failed"};

struct Row {
  Status status = Status::kOk;
  std::string explanation;    ///< What limits the point or, without a result, why there is none.
  Cells results;              ///< One per column, or none.
  std::vector<Cells> layers;  ///< Each has one cell per layer column.
};

/// A row as one line of text, which keeps every bit of its numbers, followed by the files that it
/// was computed from.
[[nodiscard]] std::string encode_record(const Row& row, std::span<const FileRead> reads = {});
/// These two throw InputError for a text that `encode_record` did not write.
[[nodiscard]] Row decode_row(std::string_view record);
[[nodiscard]] std::vector<FileRead> decode_reads(std::string_view record);
/// The encoded reads: records that read the same files have the same text here.
[[nodiscard]] std::string_view get_read_list(std::string_view record);

/// With its line end.
[[nodiscard]] std::string format_csv_line(std::span<const Cell> cells);

[[nodiscard]] std::optional<double> get_number(const Cell& cell);
[[nodiscard]] nlohmann::ordered_json encode_cell(const Cell& cell);
[[nodiscard]] nlohmann::ordered_json encode_cells(const Cells& cells);

}  // namespace mxtc::sweep
