mxtc_library(support
  SOURCES files.cpp hash.cpp input_file.cpp machine.cpp names.cpp numbers.cpp paths.cpp process.cpp
    progress.cpp table.cpp temporary.cpp
  PRIVATE PkgConfig::xxHash ${CMAKE_DL_LIBS})
target_compile_definitions(mxtc_support PRIVATE MXTC_BUILT_FROM="${PROJECT_SOURCE_DIR}")
