set(WEFT_CUDA_STAND_IN_DIR ${CMAKE_CURRENT_BINARY_DIR}/lib CACHE INTERNAL
  "The folder that holds the stand-in libcuda.so.1")

add_library(weft-cuda-stand-in SHARED
  api/address_space.cpp api/device.cpp api/entry.cpp api/graph.cpp api/kernel.cpp api/ledger.cpp api/machine.cpp
  api/memory.cpp api/scheduler.cpp api/stream.cpp
  instructions/access.cpp instructions/approximate.cpp instructions/atomic.cpp
  instructions/bits.cpp instructions/compare.cpp instructions/control.cpp instructions/convert.cpp
  instructions/floating.cpp instructions/integer.cpp instructions/move.cpp instructions/real.cpp
  instructions/statement.cpp instructions/synchronise.cpp
  ptx/body.cpp ptx/declaration.cpp ptx/grid.cpp ptx/lexer.cpp ptx/module.cpp ptx/scope.cpp
  ptx/thread.cpp)
set_target_properties(weft-cuda-stand-in PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${WEFT_CUDA_STAND_IN_DIR})
target_include_directories(weft-cuda-stand-in PUBLIC ..)
target_link_libraries(weft-cuda-stand-in PRIVATE weft-headers Threads::Threads)
target_precompile_headers(weft-cuda-stand-in PRIVATE
  <algorithm> <chrono> <cmath> <condition_variable> <deque> <functional> <map> <memory> <mutex>
  <optional> <set> <span> <unordered_map> <vector> <fmt/format.h>)
target_compile_options(weft-cuda-stand-in PRIVATE -ffp-contract=off)
# Its threads outlive any dlclose.
target_link_options(weft-cuda-stand-in PRIVATE LINKER:-z,nodelete)

add_executable(weft-cuda-stand-in-tests
  tests/api_test.cpp tests/fixture.cpp tests/instructions_test.cpp tests/kernels_test.cpp)
target_link_libraries(weft-cuda-stand-in-tests PRIVATE
  weft-cuda-stand-in fmt::fmt GTest::gtest_main Threads::Threads)
target_precompile_headers(weft-cuda-stand-in-tests PRIVATE <gtest/gtest.h> <fmt/core.h>)
target_compile_options(weft-cuda-stand-in-tests PRIVATE -O0)
add_test(NAME weft-cuda-stand-in-tests COMMAND weft-cuda-stand-in-tests)
set_tests_properties(weft-cuda-stand-in-tests PROPERTIES TIMEOUT 120)
