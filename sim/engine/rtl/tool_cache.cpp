#include "sim/engine/rtl/tool_cache.h"

#include <fcntl.h>
#include <sys/file.h>

#include <format>

#include "sim/support/files.h"
#include "sim/support/hash.h"
#include "sim/support/paths.h"
#include "sim/support/text.h"

namespace mxtc {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxSourceBytes = std::size_t{1} << 30;  // Cell libraries are that large.

/// Held until the descriptor closes, or the process dies.
Descriptor lock(const fs::path& path) {
  const std::string failure = "cannot lock " + path.string();
  Descriptor file(check_call(::open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666), failure));
  check_call(::flock(file.get(), LOCK_EX), failure);
  return file;
}

std::string digest(const ToolRun& run) {
  std::string identity = std::format("{}\n", join(run.arguments, " "));
  // This changes whenever a tool is replaced, and costs less than asking for its version.
  for (const fs::path& tool : run.tools) {
    identity += std::format("{} {} {}\n", fs::canonical(tool).string(), fs::file_size(tool),
                            fs::last_write_time(tool).time_since_epoch().count());
  }
  for (const StagedFile& file : run.files) {
    identity += std::format("{} {}\n{}", file.name.string(), file.text.size(), file.text);
  }
  return hash_bytes(identity);
}

}  // namespace

std::vector<StagedFile> read_sources(std::span<const fs::path> sources) {
  std::vector<StagedFile> files;
  for (const fs::path& source : sources) {
    files.push_back({source.filename(), read_file(source, kMaxSourceBytes)});
    // Verilator drops the lint waivers of a file whose last line has no newline.
    if (std::string& text = files.back().text; !text.ends_with('\n')) text += '\n';
  }
  return files;
}

fs::path get_or_build_product(const fs::path& kind, const ToolRun& run,
                              const std::function<std::string(const fs::path&)>& make) {
  fs::path product =
      get_cache_directory() / kind.stem() / (digest(run) + kind.extension().string());
  if (fs::exists(product)) return product;
  fs::create_directories(product.parent_path());
  const Descriptor held = lock(product.string() + ".lock");
  if (fs::exists(product)) return product;
  // Not in the cache: Verilator's makefiles fail below a name with a space, as a home may have.
  const TemporaryDirectory directory("mxtc-" + kind.stem().string());
  for (const StagedFile& file : run.files) write_file(directory.path() / file.name, file.text);
  write_file(product, make(directory.path()));
  return product;
}

}  // namespace mxtc
