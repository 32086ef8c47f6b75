// `run --device`, with the CUDA kernels on the host emulator.
#include <cstdlib>

#include "testbenches/cli/fixture.h"

namespace mxtc::testing {
namespace {

class CliDevice : public Cli {
 protected:
  Outcome run_emulated(Words words) {
    words.insert(words.begin(), {"run", "--set", "workload={m: 40, n: 33, k: 70}", "--set",
                                 "numerics={a: nvfp4, b: nvfp4, hadamard: signed}"});
    return Program(words, directory(), [] { ::setenv("LD_LIBRARY_PATH", MXTC_EMULATOR_DIR, 1); })
        .wait();
  }
};

TEST_F(CliDevice, SavesTheSameResultAsTheCpu) {
  ASSERT_EQ(run_emulated({"--engine", "golden", "--device", "cpu", "--out", "cpu.npy"}).status, 0);
  const Outcome outcome = run_emulated({"--device", "cuda", "--out", "cuda.npy"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(contents("cuda.npy"), contents("cpu.npy"));
}

TEST_F(CliDevice, RefusesWhatItCannotRunAndWritesNothing) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--device", "tpu"}, "cpu, cuda, or cuda:0 to cuda:1023"},
      {{"--device", "cuda:-1"}, "cpu, cuda, or cuda:0 to cuda:1023"},
      {{"--device", "cuda:1"}, "cannot find the device"},
      {{"--device", "cuda", "--engine", "tlm"}, "only the golden engine"}};
  for (auto [words, message] : cases) {
    words.insert(words.end(), {"--out", "d.npy"});
    const Outcome outcome = run_emulated(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(message));
    EXPECT_EQ(count_files(), 0);
  }
}

}  // namespace
}  // namespace mxtc::testing
