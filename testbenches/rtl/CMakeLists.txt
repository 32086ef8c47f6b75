# Verilator 5.006's package asks for the policies of CMake 3.8, which are deprecated.
set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
find_package(verilator REQUIRED HINTS $ENV{VERILATOR_ROOT})

set(rtl ${PROJECT_SOURCE_DIR}/rtl)
file(STRINGS ${rtl}/mxtc.f rtl_sources REGEX "^[a-z]")
list(TRANSFORM rtl_sources PREPEND ${rtl}/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rtl}/mxtc.f)

add_library(unit_models STATIC)
foreach(bench lane_tb stream_tb)
  verilate(unit_models SOURCES ${rtl_sources} ${bench}.sv TOP_MODULE ${bench} PREFIX V${bench}
    OPT_FAST -O1 OPT_SLOW -O0 OPT_GLOBAL -O0
    VERILATOR_ARGS -f ${rtl}/verilator.f --assert -Wall -Wno-UNUSEDPARAM --output-split 0)
endforeach()

mxtc_test(rtl
  SOURCES cases.cpp lane_bench.cpp lane_test.cpp quantize_test.cpp stream_bench.cpp stream_test.cpp
  LIBRARIES unit_models mxtc::tensors mxtc::unit)

add_executable(lane_benchmark EXCLUDE_FROM_ALL lane_benchmark.cpp)
target_link_libraries(lane_benchmark PRIVATE mxfp4_lane benchmark::benchmark_main)
add_library(mxfp4_lane STATIC EXCLUDE_FROM_ALL)
verilate(mxfp4_lane SOURCES ${rtl_sources} lane_speed_tb.sv TOP_MODULE lane_speed_tb PREFIX Vlane
  OPT_FAST -O2 OPT_GLOBAL -O1
  VERILATOR_ARGS -f ${rtl}/verilator.f -O3)

# Generated code is held to no warnings, lint or sanitizers; the last makes it very slow to build.
set_target_properties(unit_models mxfp4_lane PROPERTIES
  COMPILE_OPTIONS "-w;-fno-sanitize=all" SYSTEM ON EXPORT_COMPILE_COMMANDS OFF)
