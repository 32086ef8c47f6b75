#include "sim/support/temporary.h"

#include <cstdlib>
#include <format>
#include <system_error>

namespace mxtc {

std::filesystem::path make_unique_directory(const std::filesystem::path& parent,
                                            std::string_view prefix) {
  create_directories(parent);
  std::string name = parent / std::format("{}-XXXXXX", prefix);
  if (::mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + name);
  }
  return name;
}

// A program that is being stopped may still add a file, so the removal gets a second try.
TemporaryDirectory::TemporaryDirectory(std::string_view prefix, const std::filesystem::path& parent)
    : path_(make_unique_directory(absolute(parent), prefix)),
      cleanup_process_(
          R"(PATH=/usr/bin:/bin:$PATH; rm -rf "$1" 2>/dev/null || { sleep 1; rm -rf "$1"; })",
          path_) {}

}  // namespace mxtc
