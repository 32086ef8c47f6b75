// The golden model's quantiser and GEMM.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include <array>
#include <utility>

#include "golden/gemm.h"
#include "sim/io/config/numerics.h"
#include "sim/python/bindings/engine.h"

namespace mxtc::python {
namespace {

/// Whether A and B have already been rotated.
using RotatedOperands = std::array<bool, 2>;

/// Rotates the operand that still needs it, with the bits of its load unit.
void complete_rotation(golden::Gemm& gemm, RotatedOperands rotated, int threads) {
  for (const golden::Stream stream : {golden::Stream::kA, golden::Stream::kB}) {
    if (rotated.at(std::to_underlying(stream))) continue;
    golden::Matrix& operand = stream == golden::Stream::kA ? gemm.a : gemm.b;
    operand = run_quantize(operand, make_quantize_options(gemm, stream), threads);
  }
  gemm.is_rotated = true;
}

golden::Matrix multiply(const golden::Matrix& a, const golden::Matrix& b,
                        const std::optional<golden::Matrix>& c, nb::handle numerics,
                        std::optional<int> threads, RotatedOperands rotated) {
  golden::Gemm gemm{a, b, c};
  if (!nb::try_cast(numerics, gemm.numerics)) {
    gemm.numerics = config::read_numerics(
        config::Value(to_node(numerics), "numerics"),
        {.a = config::get_default_quantization(a), .b = config::get_default_quantization(b)});
  }
  const int count = read_threads(threads);
  if (rotated[0] || rotated[1]) complete_rotation(gemm, rotated, count);
  return run_gemm(gemm, count);
}

golden::Matrix quantize_matrix(const golden::Matrix& source, nb::handle quantization,
                               nb::handle shared_keys, std::optional<int> threads) {
  const config::Value keys(to_node(quantization));
  const golden::Numerics shared = config::overlay_numerics(config::Value(to_node(shared_keys)), {});
  const golden::QuantizeOptions options{
      config::read_quantization(keys, {.format = config::read_operand_format(keys["format"])}),
      shared.hadamard, shared.dither_bits, shared.seed};
  return run_quantize(source, options, read_threads(threads));
}

}  // namespace

void bind_arithmetic(nb::module_& module) {
  const auto optional = nb::arg().none();
  module.def("gemm", &multiply, nb::arg(), nb::arg(), optional, optional, optional,
             nb::arg("rotated") = RotatedOperands{});
  module.def("quantize", &quantize_matrix, nb::arg(), nb::arg(), nb::arg(), optional);
}

}  // namespace mxtc::python
