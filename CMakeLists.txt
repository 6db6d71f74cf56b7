cmake_minimum_required(VERSION 3.25)
include(cmake/Toolchain.cmake)
project(Weft VERSION 0.1.0 DESCRIPTION "A portable OpenCL implementation" LANGUAGES CXX)

option(WEFT_BUILD_TESTS "Build the tests" OFF)

include(cmake/Conventions.cmake)
include(cmake/Llvm.cmake)
include(cmake/Archive.cmake)

add_subdirectory(devices)
add_subdirectory(lib/runtime)
add_subdirectory(lib/api)
add_subdirectory(passes)
add_subdirectory(kernel-lib)
add_subdirectory(lib/compiler)
add_subdirectory(tools)
add_subdirectory(examples)

if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tools/pass_runner)
  add_subdirectory(tests)
endif()
