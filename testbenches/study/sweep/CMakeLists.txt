mxtc_test(sweep
  SOURCES gemm_evaluator_test.cpp input_files_test.cpp report_test.cpp runner_test.cpp
    space_test.cpp
  LIBRARIES mxtc::sweep)
