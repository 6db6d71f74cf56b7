weft_add_test(checked-tests SOURCES checked_test.cpp AS_ONE)
target_compile_options(checked-tests PRIVATE -O0)

# The program that the tools are tried on.
add_executable(debug-subject subject.cpp)
target_link_libraries(debug-subject PRIVATE weft-test-support)
target_compile_options(debug-subject PRIVATE -O0)

# A suite whose tool is not installed is reported as skipped, or fails if WEFT_TEST_NO_SKIP is set.
foreach(suite Explain Timeline Commands NoFalseReports Verify Gdb Perf)
  add_test(NAME debug.${suite}
    COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tools_test.py ${PROJECT_BINARY_DIR} ${suite})
  set_tests_properties(debug.${suite} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
