#include "sim/python/bindings/engine.h"

#include <cstdint>
#include <format>
#include <string>

#include "sim/support/error.h"

namespace mxtc::python {
namespace {

std::string describe_device(const golden::Matrix& matrix) {
  const std::optional<int> index = get_device_index(matrix);
  return index ? std::format("cuda:{}", *index) : "cpu";
}

void require_same_device(const golden::Matrix& a, const golden::Matrix& other, char role) {
  if (get_device_index(other) == get_device_index(a)) return;
  throw InputError("{}: got an operand on {}; expected a's device, {}", role,
                   describe_device(other), describe_device(a));
}

}  // namespace

std::optional<int> get_device_index(const golden::Matrix& matrix) {
  const TensorOwner* const owner = find_tensor_owner(matrix);
  return owner != nullptr ? std::optional(owner->device) : std::nullopt;
}

golden::cuda::Device open_device(int index) {
  const nb::module_ cuda = nb::module_::import_("mxtc._cuda");
  const auto allocate = [allocate_bytes = nb::object(cuda.attr("allocate_bytes")),
                         index](std::size_t size) {
    const nb::object tensor = allocate_bytes(index, size);
    return std::shared_ptr<std::byte>(to_pointer(tensor.attr("data_ptr")()),
                                      TensorOwner{tensor, index});
  };
  return golden::cuda::Device({index, to_pointer(cuda.attr("get_stream")(index))}, allocate);
}

golden::Matrix run_gemm(const golden::Gemm& problem, int threads) {
  require_same_device(problem.a, problem.b, 'b');
  if (problem.c) require_same_device(problem.a, *problem.c, 'c');
  if (const auto index = get_device_index(problem.a)) return open_device(*index).gemm(problem);
  const nb::gil_scoped_release released;
  return golden::gemm(golden::make_plan(problem, threads), threads);
}

golden::Matrix run_quantize(const golden::Matrix& source, const golden::QuantizeOptions& options,
                            int threads) {
  if (const auto index = get_device_index(source)) {
    return open_device(*index).quantize(source, options);
  }
  const nb::gil_scoped_release released;
  return golden::quantize(source, options, threads);
}

golden::Matrix run_decode(const golden::Matrix& matrix) {
  if (const auto index = get_device_index(matrix)) return open_device(*index).decode(matrix);
  const nb::gil_scoped_release released;
  return golden::decode(matrix);
}

golden::Matrix copy_to_host(const golden::Matrix& matrix) {
  const std::optional<int> index = get_device_index(matrix);
  return index ? open_device(*index).download(matrix) : matrix;
}

}  // namespace mxtc::python
