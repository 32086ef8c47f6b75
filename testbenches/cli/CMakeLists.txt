mxtc_test(cli
  SOURCES commands_test.cpp device_test.cpp resources_test.cpp safety_test.cpp
  LIBRARIES mxtc::tensors nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE
  MXTC_PROGRAM="$<TARGET_FILE:mxtc>" MXTC_EMULATOR_DIR="$<TARGET_FILE_DIR:cuda_emulator>")
add_dependencies(cli_test mxtc cuda_emulator)
