mxtc_library(unit
  SOURCES cases.cpp check.cpp corners.cpp driver.cpp module.cpp ports.cpp report.cpp swap.cpp
    underflow.cpp vectors.cpp
  PUBLIC mxtc::rtl mxtc::stimulus
  PRIVATE mxtc::cosim nlohmann_json::nlohmann_json)
# The time goes to the Verilated model, so build this for compile time.
target_compile_options(mxtc_unit PRIVATE -O1)
