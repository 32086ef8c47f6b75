add_test(NAME install.WorksOutsideTheCheckout
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR})

# The test builds the example against the installed package; this lists it for the linter.
add_executable(embed EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/embed/embed.cpp)
target_link_libraries(embed PRIVATE mxtc::tlm)
