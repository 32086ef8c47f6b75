// Opens input files, and records which contents were read. Every input goes through `map_file` or
// `read_file` (files.h), so that a `ReadRecorder` sees all of them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace mxtc {

struct MappedFile {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

/// Pages are read when they are first touched. Throws ResourceError.
[[nodiscard]] MappedFile map_file(const std::filesystem::path& path);

/// `hash_bytes` of the file's current contents, cached until it changes. Throws ResourceError.
[[nodiscard]] std::string hash_file(const std::filesystem::path& path);

struct FileRead {
  std::filesystem::path path;  ///< Absolute, with symbolic links unresolved.
  std::string hash;            ///< Of the contents that were read.

  bool operator==(const FileRead&) const = default;
};

/// Records the reads of all threads during its lifetime. Recorders nest, and each sees the reads
/// of those inside it. Without a recorder no file is hashed.
class ReadRecorder {
 public:
  enum class Scope : bool {
    kShared,
    kIsolated,  ///< Hides the reads from the enclosing recorders.
  };

  explicit ReadRecorder(Scope scope = Scope::kShared);
  ReadRecorder(const ReadRecorder&) = delete;
  ReadRecorder& operator=(const ReadRecorder&) = delete;
  ~ReadRecorder();

  /// Without duplicates, in the order of the first read. Call it once the bytes have been used:
  /// it throws ResourceError if a mapped file has been modified since it was opened.
  [[nodiscard]] std::vector<FileRead> get_reads() const;

  /// Adds a read to the active recorders, as a cache must when it reuses a result of that read.
  /// `version` identifies the state of a mapped file, and is empty for bytes that were copied.
  static void record_read(const FileRead& read, const std::string& version = {});

 private:
  Scope scope_;
  ReadRecorder* outer_;
  std::vector<FileRead> reads_;
  std::map<std::filesystem::path, std::string> mapped_versions_;
};

}  // namespace mxtc
