#include "sim/support/input_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <thread>

#include "sim/support/descriptor.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/hash.h"
#include "sim/support/text.h"

namespace mxtc {
namespace {

namespace fs = std::filesystem;

std::mutex recorder_mutex;
std::atomic<ReadRecorder*> innermost_recorder = nullptr;

[[noreturn]] void throw_unreadable(const fs::path& path, int error = errno) {
  throw ResourceError("cannot read {}: {}", path.string(), std::strerror(error));
}

Descriptor open_input(const fs::path& path, int flags = 0) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | flags));
  if (file.get() < 0) throw_unreadable(path);
  return file;
}

/// Differs after any write, because no program can set a file's ctime.
std::string format_version(const struct stat& status) {
  return std::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

void require_version(const fs::path& path, const std::string& version) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw_unreadable(path);
  if (format_version(status) != version) {
    throw ResourceError("{}: changed while it was being read", path.string());
  }
}

/// Two writes within one tick of the file system's clock get the same ctime. Once that tick has
/// passed, a version stands for one content.
void wait_for_next_tick(const timespec& ctime) {
  using namespace std::chrono;
  const nanoseconds tick = ctime.tv_nsec == 0 ? milliseconds(2000) : milliseconds(20);
  const nanoseconds age =
      system_clock::now().time_since_epoch() - seconds(ctime.tv_sec) - nanoseconds(ctime.tv_nsec);
  std::this_thread::sleep_for(std::min(tick - age, tick));
}

struct Mapping {
  MappedFile file;
  struct stat status{};
};

Mapping create_mapping(const fs::path& path) {
  const Descriptor file = open_input(path, O_NONBLOCK);  // A FIFO would block until it is refused.
  Mapping mapping;
  if (fstat(file.get(), &mapping.status) != 0) throw_unreadable(path);
  if (!S_ISREG(mapping.status.st_mode)) {
    throw_unreadable(path, S_ISDIR(mapping.status.st_mode) ? EISDIR : ENOTSUP);
  }
  const auto size = static_cast<std::size_t>(mapping.status.st_size);
  if (size == 0) return mapping;
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_unreadable(path);
  mapping.file = {{static_cast<const std::byte*>(start), size},
                  std::shared_ptr<void>(start, [size](void* pages) { munmap(pages, size); })};
  return mapping;
}

std::string hash_mapping(const Mapping& mapping) {
  static std::mutex mutex;
  static std::map<std::string, std::string> hashes_by_version;
  const std::scoped_lock lock(mutex);
  std::string& hash = hashes_by_version[format_version(mapping.status)];
  if (hash.empty()) {
    wait_for_next_tick(mapping.status.st_ctim);
    const std::span<const std::byte> bytes = mapping.file.bytes;
    hash = hash_bytes({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    // The caller may need one tensor of a large file.
    madvise(const_cast<std::byte*>(bytes.data()), bytes.size(), MADV_DONTNEED);
  }
  return hash;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  const Descriptor file = open_input(path);
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), chunk.data(), chunk.size()))) {
    if (count < 0) throw_unreadable(path);
    bytes.append(chunk.data(), count);
    if (bytes.size() > max_bytes) {
      throw InputError("{}: is larger than the limit of {}", path.string(),
                       format_byte_size(max_bytes));
    }
  }
  if (innermost_recorder != nullptr) {
    ReadRecorder::record_read({fs::absolute(path), hash_bytes(bytes)});
  }
  return bytes;
}

MappedFile map_file(const fs::path& path) {
  const Mapping mapping = create_mapping(path);
  if (innermost_recorder != nullptr) {
    ReadRecorder::record_read({fs::absolute(path), hash_mapping(mapping)},
                              format_version(mapping.status));
  }
  return mapping.file;
}

std::string hash_file(const fs::path& path) { return hash_mapping(create_mapping(path)); }

ReadRecorder::ReadRecorder(Scope scope) : scope_(scope), outer_(innermost_recorder) {
  const std::scoped_lock lock(recorder_mutex);
  innermost_recorder = this;
}

ReadRecorder::~ReadRecorder() {
  const std::scoped_lock lock(recorder_mutex);
  innermost_recorder = outer_;
}

std::vector<FileRead> ReadRecorder::get_reads() const {
  const std::scoped_lock lock(recorder_mutex);
  for (const auto& [path, version] : mapped_versions_) require_version(path, version);
  return reads_;
}

void ReadRecorder::record_read(const FileRead& read, const std::string& version) {
  const std::scoped_lock lock(recorder_mutex);
  for (ReadRecorder* recorder = innermost_recorder; recorder != nullptr;
       recorder = recorder->scope_ == Scope::kShared ? recorder->outer_ : nullptr) {
    if (!std::ranges::contains(recorder->reads_, read)) recorder->reads_.push_back(read);
    if (!version.empty()) recorder->mapped_versions_.try_emplace(read.path, version);
  }
}

}  // namespace mxtc
