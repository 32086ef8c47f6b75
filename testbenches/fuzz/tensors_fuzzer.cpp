// A .npy or safetensors file is refused as bad input, or every element of it can be read.
#include <cstdint>

#include "sim/io/tensors/matrix_file.h"
#include "testbenches/fuzz/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mxtc;
  const tensors::Bytes file{std::as_bytes(std::span(data, size))};
  for (const tensors::Selection& selection :
       {tensors::Selection{}, tensors::Selection{.index = {1}}, tensors::Selection{"w"}}) {
    read_or_refuse(
        [&] { return golden::decode(tensors::MatrixReader(file, "file").read(selection).matrix); });
  }
  return 0;
}
