// Runs the program in an empty directory.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "testbenches/support/program.h"

namespace mxtc::testing {

inline const std::string kConfigs = MXTC_SOURCE_DIR "/configs/";
inline const std::string kWeightGradient = kConfigs + "wgrad_mxfp4.yaml";
inline const std::string kLayer = kConfigs + "data/proj.safetensors";

class Cli : public ::testing::Test {
 protected:
  using Words = std::vector<std::string>;

  [[nodiscard]] const std::filesystem::path& directory() const { return directory_.path(); }
  Outcome run(const Words& words) { return Program(words, directory()).wait(); }

  /// Adds --json, and expects success.
  nlohmann::json run_json(Words words) {
    words.emplace_back("--json");
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  [[nodiscard]] std::string contents(const std::string& file) const {
    return read_file(directory() / file, 1 << 26);
  }
  [[nodiscard]] std::ptrdiff_t count_files() const {
    return std::distance(std::filesystem::directory_iterator(directory()), {});
  }

 private:
  TemporaryDirectory directory_{"mxtc-test"};
};

}  // namespace mxtc::testing
