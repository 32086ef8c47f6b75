// Runs the real program. The test target defines MXTC_PROGRAM as its path.
#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "sim/support/files.h"
#include "sim/support/temporary.h"

namespace mxtc::testing {

struct Outcome {
  int status = 0;  ///< The exit status, or minus the signal that ended the program.
  std::string out;
  std::string err;
  double peak_bytes = 0;
};

class Program {
 public:
  /// `prepare` runs in the child, for instance to set a limit.
  Program(
      std::vector<std::string> words, const std::filesystem::path& directory,
      const std::function<void()>& prepare = [] {}) {
    words.insert(words.begin(), MXTC_PROGRAM);
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ != 0) return;
    if (std::freopen((streams_.path() / "out").c_str(), "w", stdout) != nullptr &&
        std::freopen((streams_.path() / "err").c_str(), "w", stderr) != nullptr &&
        chdir(directory.c_str()) == 0) {
      prepare();
      execv(argv[0], argv.data());
    }
    _exit(127);
  }

  [[nodiscard]] pid_t pid() const { return pid_; }

  Outcome wait() {
    constexpr std::size_t kMaxOutput = 1 << 26;
    int status = 0;
    rusage usage{};
    wait4(pid_, &status, 0, &usage);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
            read_file(streams_.path() / "out", kMaxOutput),
            read_file(streams_.path() / "err", kMaxOutput), 1024.0 * usage.ru_maxrss};
  }

 private:
  TemporaryDirectory streams_{"mxtc-streams"};
  pid_t pid_ = 0;
};

}  // namespace mxtc::testing
