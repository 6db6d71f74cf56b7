weft_add_test(compiler-tests SOURCES
  barriers_test.cpp
  cache_test.cpp
  calls_test.cpp
  convergence_test.cpp
  edge_groups_test.cpp
  facts_test.cpp
  front_end_test.cpp
  generic_test.cpp
  huge_kernels_test.cpp
  locks_test.cpp
  optimisations_test.cpp
  stored_binary_test.cpp
  sub_groups_test.cpp
  variables_test.cpp
  vectoriser_test.cpp)

add_test(NAME compiler.InQuickAndFullCodeMixed COMMAND compiler-tests --gtest_filter=*/cpu*-Huge*:KernelCache.*)
set_tests_properties(compiler.InQuickAndFullCodeMixed PROPERTIES
  ENVIRONMENT "WEFT_QUICK_CODE=mixed;WEFT_TUNING=forced" FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")

# Every architecture's code is generated on every machine, and uses its own vector registers.
foreach(architecture_and_register "sse4.2;mulps.*xmm" "avx2;fmadd.*ymm" "avx512;fmadd.*zmm" "neon;fmla.v[0-9]+.4s")
  list(GET architecture_and_register 0 architecture)
  list(GET architecture_and_register 1 instruction)
  add_test(NAME compiler.VectorisesFor.${architecture}
    COMMAND weft-command compile --arch ${architecture} --local-size 64 --emit asm
      ${CMAKE_CURRENT_SOURCE_DIR}/escape_time.cl)
  set_tests_properties(compiler.VectorisesFor.${architecture} PROPERTIES
    PASS_REGULAR_EXPRESSION ${instruction})
endforeach()

# Generic pointers whose origins can be seen cost nothing: none is left, and the code is wide.
add_test(NAME compiler.InfersAddressSpaces
  COMMAND weft-command compile --arch avx2 --local-size 64 --options=-cl-std=CL3.0 --emit final
    ${CMAKE_CURRENT_SOURCE_DIR}/generic_helpers.cl)
set_tests_properties(compiler.InfersAddressSpaces PROPERTIES
  PASS_REGULAR_EXPRESSION "load <8 x float>, ptr addrspace.1." FAIL_REGULAR_EXPRESSION "addrspace.4.")

# The stored binaries were made on a processor with AVX2.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME compiler.StoredBinariesRunOnAnotherInstructionSet
    COMMAND compiler-tests --gtest_filter=StoredBinaries.OfEveryFormatVersionStillRun/cpu*)
  set_tests_properties(compiler.StoredBinariesRunOnAnotherInstructionSet PROPERTIES
    ENVIRONMENT WEFT_CPU_ISA=sse4.2 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
endif()
