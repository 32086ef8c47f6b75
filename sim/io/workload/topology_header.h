// The columns of a SCALE-Sim topology, and where a file's header puts them.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sim/io/workload/csv.h"

namespace mxtc::workload {

/// A column, under the heading that SCALE-Sim gives it and those that others do.
struct Column {
  std::string_view heading;
  std::array<std::string_view, 3> aliases{};
  bool required = true;
};

namespace column {
inline constexpr Column kName{"Layer name", {"Layer", "Name"}, false};
inline constexpr Column kM{"M"};
inline constexpr Column kN{"N"};
inline constexpr Column kK{"K"};
inline constexpr Column kHeight{"IFMAP Height"};
inline constexpr Column kWidth{"IFMAP Width"};
inline constexpr Column kFilterHeight{"Filter Height"};
inline constexpr Column kFilterWidth{"Filter Width"};
inline constexpr Column kChannels{"Channels", {"Channel", "Num Channels"}};
inline constexpr Column kFilters{"Num Filter", {"Num Filters", "Filters"}};
inline constexpr Column kStride{"Strides", {"Stride", "Stride Height"}};
inline constexpr Column kStrideWidth{"Stride Width", {}, false};
inline constexpr Column kBatch{"Batch Size", {"Batch"}, false};
}  // namespace column

/// Lower-case letters and digits alone, which also drops a byte-order mark and no-break spaces.
[[nodiscard]] std::string normalize_heading(std::string_view heading);

[[nodiscard]] bool is_topology_header(const CsvRow& row);

class TopologyHeader {
 public:
  /// Throws InputError if a required column is missing, or a column is ambiguous.
  TopologyHeader(const CsvRow& row, const std::string& source);

  [[nodiscard]] bool is_convolution() const { return convolution_; }
  [[nodiscard]] std::optional<std::size_t> find_index(const Column& column) const;
  [[nodiscard]] bool is_used(std::size_t index) const;

  /// The columns before this one are a data frame's index, and hold no data.
  [[nodiscard]] std::size_t get_first_data_index() const { return first_data_index_; }

  /// Empty where the column has none.
  [[nodiscard]] std::string_view get_heading(std::size_t index) const;

 private:
  void locate_repeated_heading(const Column& height, const Column& width);
  void locate_column(const Column& column, const std::string& source);
  void locate_names();

  CsvRow row_;
  bool convolution_;
  std::map<const Column*, std::size_t> indices_;
  std::size_t first_data_index_ = 0;
};

}  // namespace mxtc::workload
