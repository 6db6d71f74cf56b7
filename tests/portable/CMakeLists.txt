weft_add_test(weft-portable-tests SOURCES code_test.cpp LIBRARIES weft-tool-support)

# A tree of Weft's parts whose only device is an AArch64 processor under qemu-user.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/aarch64)
set(runner ${CMAKE_CURRENT_BINARY_DIR}/runner.o)
add_custom_command(OUTPUT ${runner} DEPENDS runner.c job.h
  COMMAND ${WEFT_LLVM_BIN_DIR}/clang --target=aarch64-linux-gnu -ffreestanding -O1 -Wall -Werror
    -c ${CMAKE_CURRENT_SOURCE_DIR}/runner.c -o ${runner})
add_custom_command(OUTPUT ${tree}/libOpenCL.so.1 DEPENDS weft-opencl
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:weft-opencl> ${tree})
add_custom_target(weft-aarch64-tree DEPENDS ${runner} ${tree}/libOpenCL.so.1 weft-compiler)
file(MAKE_DIRECTORY ${tree}/drivers)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/libweft-compiler.so
  ${tree}/libweft-compiler.so SYMBOLIC)

add_library(weft-qemu-driver MODULE emulator.cpp qemu_driver.cpp)
set_target_properties(weft-qemu-driver PROPERTIES
  PREFIX "" OUTPUT_NAME qemu LIBRARY_OUTPUT_DIRECTORY ${tree}/drivers)
target_compile_definitions(weft-qemu-driver PRIVATE
  WEFT_LLD="${WEFT_LLVM_BIN_DIR}/ld.lld" WEFT_RUNNER="${runner}")
target_link_libraries(weft-qemu-driver PRIVATE weft-cpu-parts)
add_dependencies(weft-qemu-driver weft-aarch64-tree)

function(weft_test_with emulator name)
  add_test(NAME portable.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/needs ${emulator} ${ARGN})
  set_tests_properties(portable.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "WEFT_CACHE=0;OCL_ICD_VENDORS=${tree}/libOpenCL.so.1")
endfunction()

weft_test_with(qemu-aarch64 BenchmarkOnAArch64GivesTheResultsOfThisProcessor
  $<TARGET_FILE:weft-command> bench aarch64=${tree}/libOpenCL.so.1 weft:cpu --size small --quick)
weft_test_with(qemu-aarch64 RandomKernelsOnAArch64AgreeWithTheInterpreter
  $<TARGET_FILE:weft-differential> --count 20 --reduce-seconds 20)

# A processor that stops at the first instruction beyond SSE4.2, whether Weft's or a kernel's.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  weft_test_with(qemu-x86_64 ExampleRunsOnAProcessorWithoutAvx
    qemu-x86_64 -cpu Nehalem $<TARGET_FILE:reduction>)
endif()
