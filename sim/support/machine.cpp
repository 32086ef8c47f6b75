#include "sim/support/machine.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace mxtc {
namespace {

namespace fs = std::filesystem;

constexpr double kUnlimited = std::numeric_limits<double>::infinity();
constexpr double kKib = 1024;

/// The number after the word `label` in a kernel file, or its first word if `label` is empty.
std::optional<double> read_counter(const fs::path& file, std::string_view label = {}) {
  std::ifstream stream(file);
  for (std::string word; word != label;) {
    if (!(stream >> word)) return std::nullopt;
  }
  double value = 0;
  return stream >> value ? std::optional(value) : std::nullopt;
}

double get_host_headroom() {
  return kKib * (read_counter("/proc/meminfo", "MemAvailable:").value_or(kUnlimited) +
                 read_counter("/proc/meminfo", "SwapFree:").value_or(0));
}

double get_rlimit_headroom(int resource, std::string_view usage_label) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return 1.0 * limit.rlim_cur - kKib * read_counter("/proc/self/status", usage_label).value_or(0);
}

/// A container's or a Slurm job's limit, less the anonymous memory in use: file pages can go.
double get_cgroup_headroom() {
  double headroom = kUnlimited;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const bool is_v2 = line.starts_with("0::/");
    if (!is_v2 && !line.contains(":memory:/")) continue;
    const fs::path mount = is_v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (fs::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      const fs::path directory = mount / group;
      if (const auto limit =
              read_counter(directory / (is_v2 ? "memory.max" : "memory.limit_in_bytes"))) {
        const auto usage = read_counter(directory / "memory.stat", is_v2 ? "anon" : "total_rss");
        headroom = std::min(headroom, *limit - usage.value_or(0));
      }
      if (group.empty()) break;
    }
  }
  return headroom;
}

}  // namespace

int count_usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

double get_usable_memory() {
  return std::max(0.0, std::min({get_host_headroom(), get_cgroup_headroom(),
                                 get_rlimit_headroom(RLIMIT_AS, "VmSize:"),
                                 get_rlimit_headroom(RLIMIT_DATA, "VmData:")}));
}

void require_memory(double bytes, std::string_view subject, std::string_view remedy) {
  constexpr double kNegligibleBytes = 1 << 20;  // Less than the check itself is worth.
  if (bytes < kNegligibleBytes) return;
  if (const double available = get_usable_memory(); bytes > available) {
    throw ResourceError("{} needs {}, and {} of memory is available; {}", subject,
                        format_byte_size(bytes), format_byte_size(available), remedy);
  }
}

}  // namespace mxtc
