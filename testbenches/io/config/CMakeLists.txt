mxtc_test(config
  SOURCES document_test.cpp sections_test.cpp workload_test.cpp
  LIBRARIES mxtc::config)
