# Only the IR tests and people who work on passes need it, so it is not installed.
add_executable(weft-opt main.cpp)
target_link_libraries(weft-opt PRIVATE weft-passes weft-llvm-shared)
target_precompile_headers(weft-opt PRIVATE ${PROJECT_SOURCE_DIR}/passes/precompiled.h)
set_target_properties(weft-opt PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WEFT_BIN_DIR})
