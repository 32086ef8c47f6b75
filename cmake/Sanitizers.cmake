# The build type Sanitized, with AddressSanitizer and UndefinedBehaviorSanitizer.
if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitized)
  return()
endif()

set(CMAKE_CXX_FLAGS_SANITIZED "-Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all")

add_library(quiet_fibers OBJECT ${CMAKE_CURRENT_LIST_DIR}/quiet_fibers.cpp)
link_libraries($<BUILD_INTERFACE:$<TARGET_OBJECTS:quiet_fibers>>)
