#include "sim/study/sweep/runner.h"

#include <new>
#include <stdexcept>

#include "sim/study/sweep/input_tracker.h"
#include "sim/study/sweep/pool.h"
#include "sim/study/sweep/results.h"
#include "sim/support/error.h"
#include "sim/support/json.h"
#include "sim/support/progress.h"

namespace mxtc::sweep {
namespace {

namespace fs = std::filesystem;

Journal open_output_journal(const fs::path& directory) {
  std::error_code error;
  if (fs::create_directories(directory, error); error) {
    throw InputError("{}: cannot be made a directory: {}", directory.string(), error.message());
  }
  const bool has_journal = fs::file_size(directory / kJournalFile, error) > 0 && !error;
  for (const std::string_view name : {kResultsFile, kLayersFile, kReportFile}) {
    if (!has_journal && fs::exists(directory / name, error)) {
      throw InputError("{}: has a {} but no journal; choose another directory", directory.string(),
                       name);
    }
  }
  return {directory / kJournalFile, Journal::Access::kWrite};
}

std::string compute_record(const Sweep& sweep, std::int64_t point) try {
  const ReadRecorder recorder;
  Row row;
  try {
    row = sweep.evaluate(point);
  } catch (const std::invalid_argument& error) {
    if (is_resource_error(error)) throw;
    row = {Status::kImpossible, error.what()};
  }
  return encode_record(row, recorder.get_reads());
} catch (const std::bad_alloc&) {
  return encode_record({Status::kFailed, "out of memory"});
} catch (const std::exception& error) {
  return encode_record({Status::kFailed, error.what()});
}

/// Returns how many points it computed.
std::int64_t compute_missing_points(const Sweep& sweep, const SweepOptions& options,
                                    InputTracker& inputs, Journal& journal) {
  std::vector<std::int64_t> missing_points;
  std::int64_t shard_size = 0;
  for (std::int64_t point = 0; point < sweep.description.grid.size(); ++point) {
    if (!options.shard.contains(point)) continue;
    ++shard_size;
    if (!journal.contains(point)) missing_points.push_back(point);
  }
  if (missing_points.empty()) return 0;

  write_results(sweep.description, journal);
  ResultsAppender results(sweep.description, options.output_directory);
  Progress progress("sweep", shard_size, shard_size - std::ssize(missing_points));
  const auto store_record = [&](std::int64_t point, const std::string& record) {
    inputs.check_new_record(record);
    journal.append_record(point, record);
    results.append_row(point, decode_row(record));
    progress.advance();
  };
  run_pool(missing_points, options.jobs,
           {.compute = [&](std::int64_t point) { return compute_record(sweep, point); },
            .on_reply = store_record,
            .on_crash =
                [&](std::int64_t point, const std::string& cause) {
                  store_record(point, encode_record({Status::kFailed, cause}));
                },
            .on_idle = [&] { progress.advance(0); }});
  inputs.check_current_files();
  return std::ssize(missing_points);
}

}  // namespace

Outcome run_sweep(const Sweep& sweep, const SweepOptions& options) {
  InputTracker inputs(sweep);
  const auto keep_reusable_records = [&](Journal journal) {
    journal.require_key(sweep.key);
    inputs.erase_stale_records(journal);
    return journal;
  };
  const auto open_shard = [&](const fs::path& directory) {
    return keep_reusable_records({directory / kJournalFile, Journal::Access::kRead});
  };
  // Every refusal comes before the first write.
  for (const fs::path& directory : options.merge_directories) open_shard(directory);
  Journal journal = keep_reusable_records(open_output_journal(options.output_directory));
  journal.begin_writing(sweep.key, format_compact_json(encode_description(sweep.description)));

  RowCounts counts{.resumed = journal.size()};
  for (const fs::path& directory : options.merge_directories) {
    const Journal shard = open_shard(directory);
    for (const std::int64_t point : shard.get_points()) {
      if (!journal.contains(point)) journal.append_record(point, shard.read_record(point));
    }
  }
  counts.merged = journal.size() - counts.resumed;
  counts.computed = compute_missing_points(sweep, options, inputs, journal);

  Outcome outcome(sweep.description, std::move(journal), counts);
  write_csv_files(outcome);
  return outcome;
}

}  // namespace mxtc::sweep
