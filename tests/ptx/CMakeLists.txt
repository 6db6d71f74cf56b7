# Without NVIDIA's assembler, the tests that need it report that they were skipped.
find_program(WEFT_PTXAS ptxas PATHS /usr/local/cuda/bin)

weft_add_test(weft-ptx-test SOURCES assembler_test.cpp code_test.cpp compile.cpp execution_test.cpp
  LIBRARIES weft-tool-support weft-random-kernels)
target_compile_definitions(weft-ptx-test PRIVATE WEFT_PTXAS="$<$<BOOL:${WEFT_PTXAS}>:${WEFT_PTXAS}>")
target_compile_options(weft-ptx-test PRIVATE -O0)
