mxtc_test(projection
  SOURCES accuracy_test.cpp device_test.cpp model_test.cpp shipped_test.cpp training_test.cpp
  LIBRARIES mxtc::projection mxtc::sweep nlohmann_json::nlohmann_json)
