#include "sim/io/workload/topology_header.h"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <span>
#include <vector>

#include "sim/support/error.h"

namespace mxtc::workload {
namespace {

constexpr std::array kGemmColumns{&column::kName, &column::kM, &column::kN, &column::kK,
                                  &column::kBatch};
constexpr std::array kConvolutionColumns{
    &column::kName,        &column::kHeight,   &column::kWidth,   &column::kFilterHeight,
    &column::kFilterWidth, &column::kChannels, &column::kFilters, &column::kStride,
    &column::kStrideWidth, &column::kBatch};

bool is_heading_of(const Column& column, std::string_view cell) {
  if (cell.ends_with(".1")) cell.remove_suffix(2);  // pandas adds it to a repeated heading.
  const std::string key = normalize_heading(cell);
  const auto matches = [&](std::string_view heading) { return normalize_heading(heading) == key; };
  return !key.empty() && (matches(column.heading) || std::ranges::any_of(column.aliases, matches));
}

std::vector<std::size_t> find_headings(const CsvRow& row, const Column& column) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < row.cells.size(); ++index) {
    if (is_heading_of(column, row.cells[index])) indices.push_back(index);
  }
  return indices;
}

bool is_convolution_header(const CsvRow& row) {
  return std::ranges::any_of(std::array{&column::kHeight, &column::kWidth, &column::kFilterHeight},
                             [&](auto* column) { return !find_headings(row, *column).empty(); });
}

/// What pandas writes above an index: nothing, "Unnamed: 0" after a round trip, and the last two
/// after reset_index().
bool is_index_heading(std::string_view cell) {
  const std::string key = normalize_heading(cell);
  return key.empty() || key.starts_with("unnamed") || key == "index" || key == "level0";
}

}  // namespace

std::string normalize_heading(std::string_view heading) {
  std::string key;
  for (const unsigned char letter : heading) {
    if (std::isalnum(letter) != 0) key += static_cast<char>(std::tolower(letter));
  }
  return key;
}

bool is_topology_header(const CsvRow& row) {
  return is_convolution_header(row) ||
         (row.cells.size() > 1 && !find_headings(row, column::kM).empty());
}

TopologyHeader::TopologyHeader(const CsvRow& row, const std::string& source)
    : row_(row), convolution_(is_convolution_header(row)) {
  if (convolution_) {
    locate_repeated_heading(column::kHeight, column::kWidth);
    locate_repeated_heading(column::kFilterHeight, column::kFilterWidth);
  }
  using Columns = std::span<const Column* const>;
  for (const Column* column : convolution_ ? Columns(kConvolutionColumns) : kGemmColumns) {
    if (!indices_.contains(column)) locate_column(*column, source);
  }
  locate_names();
}

/// SCALE-Sim reads by position, height first, so its files can give both columns one heading.
void TopologyHeader::locate_repeated_heading(const Column& height, const Column& width) {
  std::vector<std::size_t> indices = find_headings(row_, height);
  const std::size_t height_count = indices.size();
  indices.append_range(find_headings(row_, width));
  if (indices.size() != 2 || height_count == 1 || indices[1] != indices[0] + 1) return;
  indices_[&height] = indices[0];
  indices_[&width] = indices[1];
}

void TopologyHeader::locate_column(const Column& column, const std::string& source) {
  const std::vector<std::size_t> indices = find_headings(row_, column);
  if (indices.size() > 1) {
    throw InputError("{}:{}: has two '{}' columns", source, row_.line, column.heading);
  }
  if (!indices.empty()) {
    indices_[&column] = indices.front();
  } else if (column.required) {
    throw InputError("{}:{}: the header has no '{}' column", source, row_.line, column.heading);
  }
}

/// Without a heading for them, the names are the first column after the index or, if that holds a
/// size, the index itself.
void TopologyHeader::locate_names() {
  first_data_index_ = std::ranges::find_if_not(row_.cells, is_index_heading) - row_.cells.begin();
  if (indices_.contains(&column::kName)) return;
  if (is_used(first_data_index_) && first_data_index_ > 0) --first_data_index_;
  if (!is_used(first_data_index_)) indices_[&column::kName] = first_data_index_;
}

std::optional<std::size_t> TopologyHeader::find_index(const Column& column) const {
  const auto found = indices_.find(&column);
  return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

bool TopologyHeader::is_used(std::size_t index) const {
  return std::ranges::contains(indices_ | std::views::values, index);
}

std::string_view TopologyHeader::get_heading(std::size_t index) const {
  if (index >= row_.cells.size() || row_.cells[index].starts_with("Unnamed: ")) return {};
  return row_.cells[index];
}

}  // namespace mxtc::workload
