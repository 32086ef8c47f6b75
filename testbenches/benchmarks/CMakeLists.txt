add_executable(golden_benchmark EXCLUDE_FROM_ALL golden_benchmark.cpp)
target_link_libraries(golden_benchmark PRIVATE mxtc::run benchmark::benchmark)
