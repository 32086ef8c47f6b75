mxtc_library(rtl
  SOURCES rtl_variant.cpp tool_cache.cpp verilate.cpp
  PUBLIC mxtc::support mxtc::tlm
  PRIVATE ${CMAKE_DL_LIBS})
# The time goes to Verilator and the compiler, so build this for compile time.
target_compile_options(mxtc_rtl PRIVATE -O1)
