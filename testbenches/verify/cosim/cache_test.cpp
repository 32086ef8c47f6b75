// Verilating on first use.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "sim/engine/rtl/verilate.h"
#include "sim/support/files.h"
#include "sim/support/temporary.h"
#include "testbenches/support/cases.h"

namespace mxtc::testing {
namespace {

namespace fs = std::filesystem;

/// A tiny design whose `mxtc_create` returns its output, with a cache of its own.
class Cache : public ::testing::Test {
 protected:
  Cache() {
    const char* outer = std::getenv("MXTC_CACHE_DIR");
    outer_cache_ = outer != nullptr ? outer : "";
    ::setenv("MXTC_CACHE_DIR", (directory_.path() / "my cache").c_str(), 1);
    write_design("Value");
    write_file(directory_.path() / "main.cpp", R"(
      #include "verilated_model.h"
      extern "C" [[gnu::visibility("default")]] int mxtc_create() {
        mxtc::harness::VerilatedModel model({});
        model.tick(0);
        return model->value_o;
      })");
  }
  ~Cache() override { ::setenv("MXTC_CACHE_DIR", outer_cache_.c_str(), 1); }

  void write_design(const std::string& expression) const {
    write_file(directory_.path() / "top.sv",
               "module top #(parameter int Value = 0) (input logic clk_i, output int value_o);\n"
               "  assign value_o = " +
                   expression + ";\nendmodule\n");
  }

  [[nodiscard]] int evaluate(int value, std::vector<fs::path> sources = {}) const {
    sources.insert(sources.end(), {directory_.path() / "top.sv", directory_.path() / "main.cpp"});
    void* create = load_verilated({.description = "a test design",
                                   .top = "top",
                                   .sources = sources,
                                   .parameters = {{"Value", value}}});
    return reinterpret_cast<int (*)()>(create)();
  }

  [[nodiscard]] pid_t evaluate_in_child(int value) const {
    const pid_t child = ::fork();
    if (child != 0) return child;
    ::setpgid(0, 0);
    ::setenv("TMPDIR", directory_.path().c_str(), 1);
    ::_exit(evaluate(value));
  }

  [[nodiscard]] int count_files(const std::string& extension) const {
    return std::count_if(fs::recursive_directory_iterator(directory_.path() / "my cache"), {},
                         [&](const fs::path& file) { return file.extension() == extension; });
  }

  TemporaryDirectory directory_{"cache"};
  std::string outer_cache_;
};

TEST_F(Cache, IsKeyedBySourcesAndParameters) {
  EXPECT_EQ(evaluate(1), 1);
  EXPECT_EQ(evaluate(2), 2);
  write_design("Value + 10");
  EXPECT_EQ(evaluate(1), 11);
  write_design("Value");
  EXPECT_EQ(evaluate(1), 1);
  EXPECT_EQ(count_files(".so"), 3);
}

TEST_F(Cache, HeadersAreIncludedAndNotCompiled) {
  write_file(directory_.path() / "two.vh", "2");
  write_file(directory_.path() / "three.svh", "3");
  write_design("\n`include \"two.vh\"\n*\n`include \"three.svh\"\n");
  EXPECT_EQ(evaluate(0, {directory_.path() / "two.vh", directory_.path() / "three.svh"}), 6);
}

TEST_F(Cache, SurvivesAKilledBuildAndThenTwoRunsAtOnce) {
  fs::create_directory(directory_.path() / "my cache");
  const pid_t victim = evaluate_in_child(7);
  while (count_files(".lock") == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  ::kill(-victim, SIGKILL);
  ::waitpid(victim, nullptr, 0);

  for (const pid_t child : {evaluate_in_child(7), evaluate_in_child(7)}) {
    int status = 0;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(WEXITSTATUS(status), 7);
  }
  EXPECT_EQ(count_files(".so"), 1);
}

TEST_F(Cache, ADesignThatCallsFinishFailsTheRunAndLeavesTheProcess) {
  write_design("0;\n  always @(posedge clk_i) $finish");
  EXPECT_THROW(static_cast<void>(evaluate(1)), std::runtime_error);
}

TEST_F(Cache, RtlThatDoesNotCompileIsBadInputWithVerilatorsMessage) {
  write_design("no_such_signal");
  EXPECT_THAT(
      [&] { return evaluate(1); },
      ::testing::ThrowsMessage<std::invalid_argument>(::testing::AllOf(
          ::testing::HasSubstr("%Error: top.sv:2"), ::testing::HasSubstr("no_such_signal"))));
}

}  // namespace
}  // namespace mxtc::testing
