mxtc_test(golden
  SOURCES
    big_integer_dot.cpp dither_test.cpp edge_cases_test.cpp gemm_test.cpp lanes_test.cpp
    plan_test.cpp reference_data_test.cpp targets_test.cpp
  LIBRARIES mxtc::golden mxtc::tensors)
