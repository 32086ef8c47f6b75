// A device is refused if it is missing or computes other bits.
#include <gmock/gmock.h>

#include <cstdlib>
#include <print>

#include "testbenches/cuda/fixtures.h"

namespace mxtc::golden::cuda {
namespace {

TEST(CudaDevice, RefusesAnIndexThatDoesNotExist) {
  EXPECT_THAT([] { const Device device({.device = 4096}); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("cannot find")));
}

// A new process, since a device is tested once.
TEST(EmulatedDevice, IsRefusedIfItKeepsOneBitLess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto open_faulty_device = [] {
    ::setenv("MXTC_EMULATOR_FRACTION_BITS", "24", 1);
    try {
      const Device device;
    } catch (const std::runtime_error& error) {
      std::println(stderr, "{}", error.what());
      std::exit(1);
    }
  };
  EXPECT_EXIT(open_faulty_device(), ::testing::ExitedWithCode(1),
              "failed its self-test.*bf16 with profile hopper");
}

}  // namespace
}  // namespace mxtc::golden::cuda
