// A temporary directory for each test, and sweeps into it.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/io/workload/csv.h"
#include "sim/study/sweep/gemm_evaluator.h"
#include "sim/support/files.h"
#include "sim/support/temporary.h"

namespace mxtc::sweep {

class ScratchTest : public ::testing::Test {
 protected:
  [[nodiscard]] std::string read_text(const std::filesystem::path& file) const {
    return read_file(root / file, std::size_t{1} << 26);
  }

  /// The cells under one header of a CSV file.
  [[nodiscard]] std::vector<std::string> read_column(
      const std::string& name, const std::string& file = "out/results.csv") const {
    const std::vector<workload::CsvRow> rows = workload::parse_csv(read_text(file));
    const std::vector<std::string>& header = rows.at(0).cells;
    const auto index = std::ranges::find(header, name) - header.begin();
    std::vector<std::string> cells;
    for (std::size_t row = 1; row < rows.size(); ++row) cells.push_back(rows[row].cells.at(index));
    return cells;
  }

  /// The contents of each file, by its name.
  [[nodiscard]] std::map<std::string, std::string> read_directory(
      const std::string& directory = "out") const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(root / directory)) {
      files[entry.path().filename()] = read_text(entry.path());
    }
    return files;
  }

  /// `options.output_directory` is relative to `root`, and "out" by default.
  Outcome run_in_root(const Sweep& sweep, SweepOptions options) const {
    std::filesystem::path& directory = options.output_directory;
    directory = root / (directory.empty() ? "out" : directory);
    return run_sweep(sweep, options);
  }

  /// The config's relative paths start in `root / config_directory`.
  Outcome run_config(const std::string& yaml, const SweepOptions& options = {},
                     const PointEvaluator& evaluator = make_gemm_evaluator(),
                     const std::string& config_directory = "") const {
    const Space space(config::Document::parse(yaml, "config", root / config_directory));
    return run_in_root(make_sweep(space, evaluator), options);
  }

  const TemporaryDirectory temporary_directory{"mxtc-test"};
  const std::filesystem::path root = temporary_directory.path();
};

}  // namespace mxtc::sweep
