# Makes the current directory's headers, and no others, visible by their paths from the project's
# root: the include directory holds one symbolic link, to the current directory.
function(mxtc_expose_headers target scope)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(include_directory ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET path PARENT_PATH parent)
  file(MAKE_DIRECTORY ${include_directory}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_directory}/${path} SYMBOLIC)
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${include_directory}>)
endfunction()

# mxtc_library(NAME SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...]) defines mxtc::NAME.
function(mxtc_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  foreach(library IN LISTS ARG_PUBLIC ARG_PRIVATE)
    if(library MATCHES "^mxtc::" AND NOT TARGET ${library})
      message(FATAL_ERROR "mxtc::${name} links ${library}, which is not in a lower layer")
    endif()
  endforeach()
  add_library(mxtc_${name} STATIC ${ARG_SOURCES})
  add_library(mxtc::${name} ALIAS mxtc_${name})
  mxtc_expose_headers(mxtc_${name} PUBLIC)
  target_include_directories(mxtc_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/models>)
  # Parsing library headers is most of the build, so do it once per directory.
  set_target_properties(mxtc_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_features(mxtc_${name} PUBLIC cxx_std_23)
  target_link_libraries(mxtc_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# mxtc_test(NAME SOURCES ... LIBRARIES ... [PROPERTIES ...]) defines the GoogleTest program NAME_test.
function(mxtc_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;PROPERTIES" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE MXTC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests spend their time in the libraries, so build them for compile time.
  target_compile_options(${name}_test PRIVATE -O1)
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
    NO_PRETTY_VALUES PROPERTIES ${ARG_PROPERTIES})
endfunction()
