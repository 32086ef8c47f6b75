mxtc_test(unit
  SOURCES protocol_test.cpp rtl_test.cpp
  LIBRARIES mxtc::config mxtc::unit nlohmann_json::nlohmann_json)
