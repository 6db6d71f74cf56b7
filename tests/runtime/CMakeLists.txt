# A second tree of Weft's parts, in which the tests' remote driver lies beside the CPU's.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
add_library(weft-remote-driver MODULE remote_driver.cpp)
set_target_properties(weft-remote-driver PROPERTIES
  PREFIX "" OUTPUT_NAME remote LIBRARY_OUTPUT_DIRECTORY ${tree}/drivers)
target_compile_definitions(weft-remote-driver PRIVATE
  WEFT_CPU_DRIVER="$<TARGET_FILE:weft-driver-cpu>")
target_link_libraries(weft-remote-driver PRIVATE weft-headers Threads::Threads ${CMAKE_DL_LIBS})

set(parts ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR})
file(MAKE_DIRECTORY ${tree}/drivers)
foreach(part drivers/cpu.so libweft-compiler.so)
  file(CREATE_LINK ${parts}/${part} ${tree}/${part} SYMBOLIC)
endforeach()
add_custom_command(OUTPUT ${tree}/libOpenCL.so.1 DEPENDS weft-opencl
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:weft-opencl> ${tree})
add_custom_target(weft-remote-tree DEPENDS ${tree}/libOpenCL.so.1 weft-remote-driver)

add_executable(weft-probe probe.cpp)
target_link_libraries(weft-probe PRIVATE weft-test-support)

find_package(OpenCL REQUIRED)
weft_add_test(weft-runtime-tests SOURCES installation_test.cpp printf_test.cpp run_test.cpp
  settings_test.cpp LIBRARIES weft-runtime)
target_compile_definitions(weft-runtime-tests PRIVATE
  WEFT_CMAKE="${CMAKE_COMMAND}" WEFT_ICD_LOADER="${OpenCL_LIBRARY}"
  WEFT_PROBE="$<TARGET_FILE:weft-probe>" WEFT_REMOTE_TREE="${tree}")
add_dependencies(weft-runtime-tests reduction saxpy weft-command weft-icd weft-probe
  weft-remote-tree)

weft_add_test(weft-migration-tests AS_ONE SOURCES migration_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(weft-migration-tests PRIVATE
  WEFT_REMOTE_DRIVER="$<TARGET_FILE:weft-remote-driver>")
add_dependencies(weft-migration-tests weft-remote-tree)
set_tests_properties(weft-migration-tests PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${tree};WEFT_DEVICES=cpu,remote" TIMEOUT 300)

add_test(NAME api-on-an-asynchronous-device COMMAND weft-api-tests)
set_tests_properties(api-on-an-asynchronous-device PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${tree};WEFT_DEVICES=remote:0" TIMEOUT 300)
