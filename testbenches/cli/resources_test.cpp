// What a run needs of memory, and what it shows while it takes time.
#include <poll.h>
#include <pty.h>

#include <csignal>

#include "testbenches/cli/fixture.h"

namespace mxtc::testing {
namespace {

using ::testing::HasSubstr;

TEST_F(Cli, PeakMemoryIsWithinTwiceTheMatrices) {
  constexpr double kMatrixBytes = (4096 + 1024) * 4096 * 2 + 4096 * 1024 * 4;
  for (const char* engine : {"golden", "tlm"}) {
    const Outcome outcome =
        run({"run", kConfigs + "gemm_mxfp4.yaml", "--engine", engine, "--threads", "2", "--set",
             "workload={m: 4096, n: 1024, k: 4096}", "--out", "d"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_LT(outcome.peak_bytes, 2 * kMatrixBytes) << engine;
  }
}

const std::vector<std::string> kThinWorkloads{"--set=workload={m: 1, n: 1000000, k: 1}",
                                              "--set=workload={m: 1000000, n: 1, k: 1}",
                                              "--set=workload={m: 1, n: 1, k: 1000000}"};

TEST_F(Cli, PeakMemoryOfAThinGemmIsNotThatOfItsPaddedFragments) {
  for (const std::string& workload : kThinWorkloads) {
    const Outcome outcome = run({"run", workload, "--threads=2"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_LT(outcome.peak_bytes, 64 << 20) << workload;
  }
}

TEST_F(Cli, PeakMemoryAboveTheLimitIsRefusedAndNeverRunsOut) {
  for (const std::string& workload :
       {kThinWorkloads[0], std::string("--set=workload={m: 2048, n: 3072, k: 1}")}) {
    for (const char* engine : {"--engine=golden", "--engine=tlm"}) {
      Outcome outcome{.status = 2};
      rlim_t limit_mib = 32;
      for (; outcome.status == 2 && limit_mib < 256; limit_mib += 4) {
        const rlimit limit{limit_mib << 20, limit_mib << 20};
        outcome = Program({"run", workload, engine, "--threads=1"}, directory(), [&] {
                    setrlimit(RLIMIT_AS, &limit);
                  }).wait();
        EXPECT_EQ(outcome.status == 2, outcome.err.contains("of memory is available"));
      }
      EXPECT_GT(limit_mib, 36) << "the first limit was not refused";
      EXPECT_EQ(outcome.status, 0) << workload << engine << limit_mib << outcome.err;
    }
  }
}

TEST_F(Cli, ALongRunWithoutValuesShowsProgress) {
  const std::string gemm = "--set=workload={m: 32768, n: 32768, k: 32768, values: none}";
  for (auto [words, expected] : std::vector<std::pair<Words, std::string>>{
           {{"run", gemm}, " of 268,435,456, "},
           {{"run", "--set=workload.layers=[{m: 32768, n: 32768, k: 32768}]"}, "layers ["},
           {{"sweep", gemm, "--set=sweep.core.l1.banks=[32]", "--out=out"}, "sweep ["}}) {
    int controller = -1, terminal = -1;
    ASSERT_EQ(openpty(&controller, &terminal, nullptr, nullptr, nullptr), 0);
    const Descriptor controller_owner(controller), terminal_owner(terminal);
    words.emplace_back("--set=core.memory.jitter=1");
    Program program(words, directory(), [&] { dup2(terminal, STDERR_FILENO); });
    std::string first_output(200, '\0');
    pollfd event{controller, POLLIN, 0};
    if (poll(&event, 1, 20'000) == 1) {
      std::ignore = read(controller, first_output.data(), first_output.size());
    }
    kill(program.pid(), SIGTERM);
    EXPECT_EQ(program.wait().status, -SIGTERM);
    EXPECT_THAT(first_output, HasSubstr(expected));
  }
}

}  // namespace
}  // namespace mxtc::testing
