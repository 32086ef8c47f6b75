// Seeded choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace mxtc::verify {

class RandomGenerator {
 public:
  /// Different streams of one seed are independent.
  explicit RandomGenerator(std::uint64_t seed, std::uint64_t stream = 0) {
    std::seed_seq sequence{seed, seed >> 32, stream, stream >> 32};
    engine_.seed(sequence);
  }

  std::uint64_t bits() { return engine_(); }
  /// Both ends included.
  int between(int low, int high) { return low + static_cast<int>(bits() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }

  template <typename Range>
  auto pick(const Range& choices) {
    return std::data(choices)[bits() % std::size(choices)];
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mxtc::verify
