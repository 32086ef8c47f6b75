mxtc_test(support
  SOURCES support_test.cpp
  LIBRARIES mxtc::support)
