// The append-only record of a sweep, from which every other file is made. docs/sweeps.md gives
// its formats. A change to them needs a new kJournalFormat, and a reader for the old one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/study/sweep/row.h"
#include "sim/support/descriptor.h"

namespace mxtc::sweep {

inline constexpr int kJournalFormat = 2;

struct JournalHeader {
  int format = 0;
  std::string release;  ///< Of the mxtc that wrote it.
  std::string key;      ///< `Sweep::key`.
};

/// A line that is torn or damaged is skipped, and a point's last line replaces its earlier ones.
/// Records stay on disk until they are read.
class Journal {
 public:
  enum class Access : std::uint8_t {
    kRead,
    kLockedRead,  ///< Excludes a writer.
    kWrite,       ///< Creates the file if it is missing, and excludes every other lock.
  };

  /// Indexes the file and changes nothing in it. Throws InputError if it cannot be opened, is
  /// locked, is not a journal, or has a later format than this release reads.
  Journal(std::filesystem::path file, Access access);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  /// Empty for a file that ends before its first line does.
  [[nodiscard]] const std::optional<JournalHeader>& header() const { return header_; }
  /// Encoded. Empty in format 1, or if its line is damaged.
  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] std::int64_t damaged_line_count() const { return damaged_line_count_; }

  /// Throws InputError if another release wrote the journal, or if it has another key.
  void require_key(std::string_view key) const;
  /// Cuts off a torn last line, and writes the header and the description unless they are there.
  void begin_writing(std::string_view key, const std::string& description);
  /// `record` is a text of `encode_record`.
  void append_record(std::int64_t point, std::string_view record);

  /// These two change the index and not the file.
  void insert_record(std::int64_t point, std::string record);
  void erase_record(std::int64_t point) { index_.erase(point); }

  [[nodiscard]] bool contains(std::int64_t point) const { return index_.contains(point); }
  [[nodiscard]] std::int64_t size() const { return std::ssize(index_); }
  /// In increasing order.
  [[nodiscard]] std::vector<std::int64_t> get_points() const;
  [[nodiscard]] std::string read_record(std::int64_t point) const;
  [[nodiscard]] Row read_row(std::int64_t point) const { return decode_row(read_record(point)); }
  /// In the order of the points.
  void for_each_row(const std::function<void(std::int64_t point, const Row& row)>& visit) const;

 private:
  struct IndexEntry {
    std::int64_t offset = 0;
    std::size_t size = 0;  ///< Of the line, without its newline.
    std::string inserted_record;
  };

  void build_index();
  void append_line(const std::string& line);

  std::filesystem::path file_;
  Descriptor descriptor_;
  std::optional<JournalHeader> header_;
  std::string description_;
  std::int64_t damaged_line_count_ = 0;
  std::int64_t end_ = 0;  ///< Of the last whole line.
  std::map<std::int64_t, IndexEntry> index_;
};

}  // namespace mxtc::sweep
