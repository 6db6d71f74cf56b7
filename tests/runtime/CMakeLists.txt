weft_add_test_driver(remote remote_driver.cpp)

add_executable(weft-probe probe.cpp)
target_link_libraries(weft-probe PRIVATE weft-test-support)

find_package(OpenCL REQUIRED)
weft_add_test(weft-runtime-tests SOURCES installation_test.cpp printf_test.cpp run_test.cpp
  settings_test.cpp statistics_test.cpp LIBRARIES weft-runtime)
target_compile_definitions(weft-runtime-tests PRIVATE
  WEFT_CMAKE="${CMAKE_COMMAND}" WEFT_ICD_LOADER="${OpenCL_LIBRARY}"
  WEFT_PROBE="$<TARGET_FILE:weft-probe>" WEFT_REMOTE_TREE="${tree}")
add_dependencies(weft-runtime-tests reduction saxpy weft-command weft-icd weft-probe
  weft-remote-tree)

weft_add_test(weft-generation-tests AS_ONE SOURCES generation_test.cpp tuning_test.cpp)
set_tests_properties(weft-generation-tests PROPERTIES
  ENVIRONMENT "WEFT_DEVICES=cpu;WEFT_LOG=info;WEFT_QUICK_CODE=on" TIMEOUT 300)

weft_add_test(weft-migration-tests AS_ONE SOURCES migration_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(weft-migration-tests PRIVATE
  WEFT_REMOTE_DRIVER="$<TARGET_FILE:weft-remote-driver>")
add_dependencies(weft-migration-tests weft-remote-tree)
set_tests_properties(weft-migration-tests PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${tree};WEFT_DEVICES=cpu,remote" TIMEOUT 300)

add_test(NAME api-on-an-asynchronous-device COMMAND weft-api-tests)
set_tests_properties(api-on-an-asynchronous-device PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${tree};WEFT_DEVICES=remote:0" TIMEOUT 300)
