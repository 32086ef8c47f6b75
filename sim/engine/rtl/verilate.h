// Verilates a design on first use, and keeps the result in the user's cache.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mxtc {

inline constexpr std::array<std::string_view, 4> kVerilogExtensions{".sv", ".v", ".svh", ".vh"};

[[nodiscard]] bool is_verilog(const std::filesystem::path& file);
/// Whether a file is there to be included, and so is named to no tool.
[[nodiscard]] bool is_header(const std::filesystem::path& file);

using RtlParameters = std::map<std::string, std::int64_t>;

struct VerilatorJob {
  std::string description;  ///< For the progress message: "the core".
  std::string top;          ///< Becomes the class Vtop.
  /// SystemVerilog in the order in which to read it, C++ with its headers, and `.f` option files.
  std::vector<std::filesystem::path> sources;
  RtlParameters parameters;
  bool waves = false;
};

/// The address of `mxtc_create` in the compiled model, which stays loaded. The cache is keyed by
/// the sources' text, the parameters and the tools; it survives an interrupt, and of two runs that
/// want one model, one builds it while the other waits. RTL that does not compile throws
/// InputError with Verilator's own message.
[[nodiscard]] void* load_verilated(const VerilatorJob& job);

/// The directory of the testbenches that wrap the RTL, and of the C++ that drives them.
[[nodiscard]] std::filesystem::path get_harness_directory();

}  // namespace mxtc
