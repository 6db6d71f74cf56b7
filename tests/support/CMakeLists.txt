add_library(weft-test-support STATIC device_test.cpp main.cpp session.cpp)
target_include_directories(weft-test-support PUBLIC ..)
target_compile_definitions(weft-test-support PUBLIC
  WEFT_BUILD_DIR="${PROJECT_BINARY_DIR}" WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(weft-test-support PUBLIC weft-headers GTest::gtest weft-opencl)
add_dependencies(weft-test-support weft-icd weft-compiler)

# weft_add_test(NAME SOURCES file... [LIBRARIES target...] [AS_ONE])
#
# A GoogleTest executable that runs on this build of Weft, with main() and a private cache from
# weft-test-support. CTest runs each test in a process of its own, or with AS_ONE all in one.
function(weft_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test AS_ONE "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE weft-test-support ${test_LIBRARIES})
  target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/device_test.h)
  if(test_AS_ONE)
    add_test(NAME ${name} COMMAND ${name})
  else()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 120)
  endif()
endfunction()

# weft_add_test_driver(NAME SOURCE)
#
# A driver for tests, in a second tree of Weft's parts where it lies beside the CPU's. The targets are
# weft-NAME-driver and weft-NAME-tree, and `tree` is set to the folder for LD_LIBRARY_PATH.
function(weft_add_test_driver name source)
  set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
  set(driver weft-${name}-driver)
  add_library(${driver} MODULE ${source})
  set_target_properties(${driver} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${tree}/drivers)
  target_compile_definitions(${driver} PRIVATE WEFT_CPU_DRIVER="$<TARGET_FILE:weft-driver-cpu>")
  target_link_libraries(${driver} PRIVATE weft-headers Threads::Threads ${CMAKE_DL_LIBS})

  file(MAKE_DIRECTORY ${tree}/drivers)
  foreach(part drivers/cpu.so libweft-compiler.so)
    file(CREATE_LINK ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/${part} ${tree}/${part} SYMBOLIC)
  endforeach()
  add_custom_command(OUTPUT ${tree}/libOpenCL.so.1 DEPENDS weft-opencl
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:weft-opencl> ${tree})
  add_custom_target(weft-${name}-tree DEPENDS ${tree}/libOpenCL.so.1 ${driver})
  set(tree ${tree} PARENT_SCOPE)
endfunction()
