mxtc_library(tensors
  SOURCES bitsandbytes.cpp checkpoint.cpp convert.cpp encoded_tensor.cpp generate.cpp
    infer_encoding.cpp layouts.cpp npy.cpp producers.cpp quantization_config.cpp
    quantization_state.cpp read_matrix.cpp safetensors.cpp scale_grid.cpp shard_index.cpp tensor.cpp
    transpose.cpp write_matrix.cpp
  PUBLIC mxtc::golden mxtc::support
  PRIVATE nlohmann_json::nlohmann_json)
