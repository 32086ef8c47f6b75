mxtc_test(tensors
  SOURCES checkpoint_test.cpp files_test.cpp generate_test.cpp layouts_test.cpp producers_test.cpp
    shards_test.cpp
  LIBRARIES mxtc::tensors nlohmann_json::nlohmann_json)
