// `mxtc analyze`: many schemes on the tensors of a file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/io/tensors/tensor.h"
#include "sim/study/analyze/measure.h"

namespace mxtc::analyze {

struct Request {
  std::filesystem::path file;        ///< As `MatrixReader` takes it.
  std::vector<std::string> tensors;  ///< Names or shell patterns; empty for all.
  bool transpose = false;
  std::vector<Scheme> schemes;
  MeasureOptions options;
};

struct TensorResult {
  std::string name;
  tensors::Shape shape;
  std::vector<ErrorStatistics> per_scheme;
};

struct Analysis {
  std::string file;
  std::vector<Scheme> schemes;
  std::vector<TensorResult> tensors;
  std::vector<ErrorStatistics> totals;  ///< Over all tensors, each quantised on its own.
  std::vector<std::string> notes;
};

/// A pattern skips quantisation state and, with a note, the tensors that `MatrixReader` refuses.
/// Throws InputError if a name is refused, or a pattern selects nothing that is not.
[[nodiscard]] Analysis analyze_file(const Request& request);

[[nodiscard]] std::string to_json(const Analysis& analysis);
[[nodiscard]] std::string to_text(const Analysis& analysis);
/// One page that needs no network.
[[nodiscard]] std::string to_html(const Analysis& analysis);

}  // namespace mxtc::analyze
