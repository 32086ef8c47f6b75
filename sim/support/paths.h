// Where the program finds what ships with it, and where it keeps what it builds.
#pragma once

#include <filesystem>

namespace mxtc {

/// The directory that holds rtl/ and configs/: ../share/mxtc from the program or shared library
/// that this code is linked into, or else the source tree that it was built from.
[[nodiscard]] std::filesystem::path get_data_directory();

/// $MXTC_CACHE_DIR, else $XDG_CACHE_HOME/mxtc, else ~/.cache/mxtc. Absolute; it may not exist yet.
[[nodiscard]] std::filesystem::path get_cache_directory();

}  // namespace mxtc
