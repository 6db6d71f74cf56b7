find_program(WEFT_LIT lit HINTS ${WEFT_LLVM_BIN_DIR} REQUIRED)
find_program(WEFT_FILECHECK FileCheck HINTS ${WEFT_LLVM_BIN_DIR} REQUIRED)

file(GLOB_RECURSE lit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.ll *.cl)
# lit keeps a suite's timings in one file, with no lock. Runs side by side would garble it, and lit
# stops at a garbled one.
foreach(file IN LISTS lit_tests)
  add_test(NAME passes/${file}
    COMMAND ${WEFT_LIT} --verbose --skip-test-time-recording ${CMAKE_CURRENT_SOURCE_DIR}/${file}
      -Dopt=$<TARGET_FILE:weft-opt> -Dfilecheck=${WEFT_FILECHECK}
      -Dweft=$<TARGET_FILE:weft-command> -Dllvm=${WEFT_LLVM_BIN_DIR}
      -Doutput=${CMAKE_CURRENT_BINARY_DIR})
endforeach()
