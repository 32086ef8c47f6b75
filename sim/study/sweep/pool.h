// Forked workers that compute numbered tasks. Processes, because SystemC has one kernel in each.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace mxtc::sweep {

struct PoolJob {
  /// Runs in a worker, which starts with a copy of the caller's memory.
  std::function<std::string(std::int64_t task)> compute;
  /// These run in the caller, in the order in which tasks end.
  std::function<void(std::int64_t task, const std::string& reply)> on_reply;
  std::function<void(std::int64_t task, const std::string& cause)> on_crash;
  /// Runs in the caller for each second in which no task ends.
  std::function<void()> on_idle;
};

/// A worker that dies, or whose `compute` throws, costs its one task and is replaced. No worker
/// outlives the call or the calling process, however either ends.
void run_pool(std::span<const std::int64_t> tasks, int workers, const PoolJob& job);

}  // namespace mxtc::sweep
