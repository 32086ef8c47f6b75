mxtc_test(analyze
  SOURCES analysis_test.cpp measure_test.cpp
  LIBRARIES mxtc::analyze)
