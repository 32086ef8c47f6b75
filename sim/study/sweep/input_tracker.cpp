#include "sim/study/sweep/input_tracker.h"

#include <algorithm>
#include <format>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace mxtc::sweep {

bool is_resource_error(const std::exception& error) {
  if (dynamic_cast<const ResourceError*>(&error) != nullptr) return true;
  const auto* wrapper = dynamic_cast<const std::nested_exception*>(&error);
  if (wrapper == nullptr || wrapper->nested_ptr() == nullptr) return false;
  try {
    wrapper->rethrow_nested();
  } catch (const std::exception& cause) {
    return is_resource_error(cause);
  }
}

InputTracker::InputTracker(const Sweep& sweep) : sweep_(sweep) { check_reads(sweep.initial_reads); }

void InputTracker::check_reads(std::span<const FileRead> reads) {
  for (const auto& [path, hash] : reads) {
    if (hashes_.try_emplace(path, hash).first->second == hash) continue;
    throw InputError(
        "{} changed during the sweep. The journal keeps the rows of its earlier contents and none "
        "of its new ones: restore the file and run the same command to resume, or choose another "
        "--out",
        make_printable(path.string()));
  }
}

void InputTracker::check_new_record(std::string_view record) {
  const std::string_view read_list = get_read_list(record);
  if (checked_read_lists_.contains(read_list)) return;
  check_reads(decode_reads(record));
  checked_read_lists_.emplace(read_list);
}

void InputTracker::check_current_files() {
  for (const auto& [path, hash] : hashes_) {
    try {
      check_reads({{FileRead{path, hash_file(path)}}});
    } catch (const ResourceError&) {
      continue;  // The points that missed the file have failed, and the others read it in time.
    }
  }
}

// The config is resolved again and only contents are compared, because the same inputs have other
// paths on another host, and a path may lead to another file than it did.
std::string InputTracker::find_difference(std::int64_t point,
                                          std::span<const FileRead> stored_reads) {
  std::vector<FileRead> current_reads;
  {
    const ReadRecorder recorder;
    try {
      sweep_.inspect(point);
    } catch (const std::invalid_argument& error) {
      if (is_resource_error(error)) return error.what();
    }
    current_reads = recorder.get_reads();
  }
  check_reads(current_reads);

  const auto describe_change = [](const FileRead& read) {
    return make_printable(read.path.string()) + " has other contents now";
  };
  std::vector<FileRead> unmatched_reads;
  auto next = stored_reads.begin();
  for (const FileRead& read : current_reads) {
    const auto match = std::ranges::find(next, stored_reads.end(), read.hash, &FileRead::hash);
    if (match == stored_reads.end()) return describe_change(read);
    unmatched_reads.insert(unmatched_reads.end(), next, match);
    next = match + 1;
  }
  // Files that the evaluation reads and the inspection does not are known only by their paths.
  unmatched_reads.insert(unmatched_reads.end(), next, stored_reads.end());
  for (const FileRead& read : unmatched_reads) {
    try {
      if (hash_file(read.path) != read.hash) return describe_change(read);
    } catch (const ResourceError& error) {
      return error.what();
    }
  }
  check_reads(unmatched_reads);
  return {};
}

void InputTracker::erase_stale_records(Journal& journal) {
  for (const std::int64_t point : journal.get_points()) {
    const std::string record = journal.read_record(point);
    const Row row = decode_row(record);
    if (row.status == Status::kFailed) {
      journal.erase_record(point);
      continue;
    }
    // One point stands for all that read the same files and, if refused, have the same reason.
    const std::string group =
        std::format("{}\t{}", get_read_list(record), row.results.empty() ? row.explanation : "");
    if (!differences_.contains(group)) {
      differences_[group] = find_difference(point, decode_reads(record));
    }
    const std::string& difference = differences_.at(group);
    if (difference.empty()) continue;
    if (row.status == Status::kOk) {
      throw InputError(
          "{}: holds the results of another sweep, whose input files differ at point {}: {}. "
          "Restore the file to resume, or choose another directory",
          journal.file().parent_path().string(), point, difference);
    }
    journal.erase_record(point);
  }
}

}  // namespace mxtc::sweep
