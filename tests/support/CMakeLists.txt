add_library(weft-test-support STATIC device_test.cpp main.cpp session.cpp)
target_include_directories(weft-test-support PUBLIC ..)
target_compile_definitions(weft-test-support PUBLIC
  WEFT_BUILD_DIR="${PROJECT_BINARY_DIR}" WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(weft-test-support PUBLIC weft-headers GTest::gtest weft-opencl)
add_dependencies(weft-test-support weft-icd weft-compiler)

# weft_add_test(NAME SOURCES file... [LIBRARIES target...] [AS_ONE])
#
# A GoogleTest executable that runs on this build of Weft, with main() and a private cache from
# weft-test-support. CTest runs each test in a process of its own, or with AS_ONE all in one.
function(weft_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test AS_ONE "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE weft-test-support ${test_LIBRARIES})
  target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/device_test.h)
  if(test_AS_ONE)
    add_test(NAME ${name} COMMAND ${name})
  else()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 120)
  endif()
endfunction()
