// Simulated multiply-adds per second of one Verilated MXFP4 lane, on random codes and scales.
#include <Vlane.h>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace {

constexpr int kPairsPerBeat = 32;

struct Beat {
  std::array<std::uint32_t, 4> a;
  std::array<std::uint32_t, 4> b;
  std::uint16_t scale;
};

void mxfp4_lane(benchmark::State& state) {
  std::mt19937 random;
  std::vector<Beat> beats(1 << 16);
  for (Beat& beat : beats) {
    std::ranges::generate(beat.a, std::ref(random));
    std::ranges::generate(beat.b, std::ref(random));
    beat.scale = 120 + random() % 16;
  }
  Vlane lane;
  lane.b_scale_i = 127;
  while (state.KeepRunningBatch(beats.size())) {
    for (const Beat& beat : beats) {
      std::ranges::copy(beat.a, lane.a_i.data());
      std::ranges::copy(beat.b, lane.b_i.data());
      lane.a_scale_i = beat.scale;
      lane.clk_i = 0;
      lane.eval();
      lane.clk_i = 1;
      lane.eval();
    }
  }
  state.counters["MAC"] = {kPairsPerBeat, benchmark::Counter::kIsIterationInvariantRate};
}

BENCHMARK(mxfp4_lane);

}  // namespace
