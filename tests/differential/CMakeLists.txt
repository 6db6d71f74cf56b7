find_package(CLI11 REQUIRED)
find_package(OpenCL REQUIRED)
find_library(WEFT_LIBCLANG NAMES clang-22 clang HINTS ${WEFT_LLVM_LIB_DIR} REQUIRED)

add_library(weft-random-kernels STATIC
  arithmetic.cpp collectives.cpp flow.cpp generate_control.cpp generate_expressions.cpp
  generate_kernel.cpp generate_memory.cpp generate_statements.cpp generate_teamwork.cpp
  interpreter.cpp printer.cpp reducer.cpp)
target_link_libraries(weft-random-kernels PUBLIC weft-headers)

# It goes through the ICD loader, so that it can be checked against other implementations.
add_library(weft-campaign STATIC campaign.cpp device.cpp)
target_link_libraries(weft-campaign PUBLIC weft-headers CLI11::CLI11 OpenCL::OpenCL)
target_compile_definitions(weft-campaign PUBLIC
  WEFT_LIBRARY="${PROJECT_BINARY_DIR}/${WEFT_LIB_DIR}/libweft.so"
  WEFT_COMMAND="${PROJECT_BINARY_DIR}/${WEFT_BIN_DIR}/weft"
  WEFT_TO_SPIRV="$<$<TARGET_EXISTS:weft-spirv>:${PROJECT_BINARY_DIR}/tests/spirv/to-spirv>")
# CLI11 is slow to optimise.
set_source_files_properties(campaign.cpp mutants.cpp random_kernels.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(weft-differential random_kernels.cpp)
target_link_libraries(weft-differential PRIVATE weft-random-kernels weft-campaign)
weft_add_to_archive(weft-differential)
add_test(NAME differential.RandomKernelsAgreeWithTheInterpreter
  COMMAND weft-differential --count 300 --jobs 2 --reduce-seconds 20)

add_library(weft-mutator STATIC mutator.cpp)
target_link_libraries(weft-mutator PUBLIC weft-headers PRIVATE weft-llvm-headers ${WEFT_LIBCLANG})
target_compile_definitions(weft-mutator PRIVATE WEFT_CLANG_RESOURCES="${WEFT_LLVM_LIB_DIR}/clang/22")

add_executable(weft-mutants mutants.cpp)
target_link_libraries(weft-mutants PRIVATE weft-mutator weft-campaign weft-tool-support)
target_compile_definitions(weft-mutants PRIVATE WEFT_BENCH_DIR="${PROJECT_SOURCE_DIR}/tools/bench")
add_test(NAME differential.MutantsAgreeWithTheScalarPath COMMAND weft-mutants --count 90 --jobs 2)

set_tests_properties(
  differential.RandomKernelsAgreeWithTheInterpreter differential.MutantsAgreeWithTheScalarPath
  PROPERTIES PROCESSORS 2 ENVIRONMENT_MODIFICATION OCL_ICD_VENDORS=unset:)

weft_add_test(weft-tester-test SOURCES tester_test.cpp LIBRARIES weft-random-kernels weft-mutator)
target_compile_options(weft-tester-test PRIVATE -O0)
