// Running other programs.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "sim/support/descriptor.h"

namespace mxtc {

/// The program of this name on PATH. Throws std::runtime_error if there is none.
[[nodiscard]] std::filesystem::path find_program(std::string_view name);

struct ProcessResult {
  bool succeeded = false;
  std::string output;  ///< stdout and stderr together.
};

/// Runs a program in `directory`, which also gets its temporary files, and waits for it. No shell
/// reads the arguments. If this process ends first, so do the program and all that it started.
[[nodiscard]] ProcessResult run_process(const std::filesystem::path& program,
                                        std::span<const std::string> arguments,
                                        const std::filesystem::path& directory);

/// Returns what waitpid gives as the status.
int wait_for_process(pid_t child);

/// `text` as one word of a shell command, quoted if it needs to be.
[[nodiscard]] std::string quote_shell_word(std::string_view text);

/// A shell that runs `script` when this object is destroyed or this process ends, even by SIGKILL.
/// It leads a process group of its own, which a Ctrl-C does not reach.
class CleanupProcess {
 public:
  /// `argument` is the script's $1.
  explicit CleanupProcess(std::string_view script, const std::string& argument = "");
  CleanupProcess(const CleanupProcess&) = delete;
  CleanupProcess& operator=(const CleanupProcess&) = delete;
  ~CleanupProcess();

  [[nodiscard]] pid_t group() const { return pid_; }

 private:
  Descriptor parent_socket_;  ///< The shell waits for it to close.
  pid_t pid_ = 0;
};

}  // namespace mxtc
