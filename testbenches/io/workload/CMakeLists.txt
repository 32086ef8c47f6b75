mxtc_test(workload
  SOURCES hugging_face_test.cpp topology_test.cpp transformer_test.cpp
  LIBRARIES mxtc::workload nlohmann_json::nlohmann_json)
