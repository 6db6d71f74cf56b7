# Built by tools/run-fuzzers, whose tree has the sanitizers and coverage in every library.
set(compiler ${PROJECT_SOURCE_DIR}/lib/compiler)
add_executable(weft-fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
if(WEFT_BORROWED_COMPILER)
  target_sources(weft-fuzzer PRIVATE ${compiler}/frontend/build_options.cpp
    ${compiler}/host/isolation.cpp ${compiler}/storage/cache.cpp
    ${compiler}/storage/program_binary.cpp ${compiler}/storage/record.cpp)
endif()
target_include_directories(weft-fuzzer PRIVATE ${compiler})
target_link_libraries(weft-fuzzer PRIVATE weft-api weft-runtime weft-llvm-shared)
target_link_options(weft-fuzzer PRIVATE -fsanitize=fuzzer)
add_dependencies(weft-fuzzer weft-driver-cpu)
# The runtime looks for its drivers beside itself.
set_target_properties(weft-fuzzer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR})
