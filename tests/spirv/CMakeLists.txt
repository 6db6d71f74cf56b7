if(NOT TARGET weft-spirv)
  add_test(NAME spirv COMMAND ${PROJECT_SOURCE_DIR}/tests/spirv/not-built)
  set_tests_properties(spirv PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# `to-spirv` compiles OpenCL C as SYCL's and HIP's compilers do: with Clang and the translator.
add_executable(weft-write-spirv write_spirv.cpp)
target_link_libraries(weft-write-spirv PRIVATE weft-spirv-libraries)
file(STRINGS ${PROJECT_SOURCE_DIR}/include/weft/driver/features.h macros
  REGEX "\"(cl_khr_(extended_bit|integer_dot|subgroup_)|cl_ext_float|__opencl_c_(integer_dot|ext_fp|work_group))")
list(TRANSFORM macros REPLACE ".*\"(.*)\".*" "-D\\1")
list(JOIN macros " " macros)
file(STRINGS ${PROJECT_SOURCE_DIR}/include/weft/driver/spirv.h extensions REGEX "\"SPV_")
list(TRANSFORM extensions REPLACE ".*\"(.*)\".*" "+\\1")
list(JOIN extensions "," extensions)
configure_file(to-spirv.in to-spirv @ONLY)
configure_file(through-spirv.in through-spirv @ONLY)
set(to_spirv ${CMAKE_CURRENT_BINARY_DIR}/to-spirv)
find_program(WEFT_SPIRV_AS spirv-as REQUIRED)

weft_add_test(weft-spirv-tests AS_ONE SOURCES instructions_test.cpp programs_test.cpp)
target_compile_definitions(weft-spirv-tests PRIVATE
  WEFT_TO_SPIRV="${to_spirv}" WEFT_SPIRV_AS="${WEFT_SPIRV_AS}")
add_dependencies(weft-spirv-tests weft-command weft-write-spirv)
weft_test_on_stand_in(weft-spirv-tests weft-spirv-tests
  --gtest_filter=Instructions.*/cuda*:Programs.Keep*/cuda*:Programs.May*/cuda*)
add_test(NAME spirv.checked-mode-reports-nothing
  COMMAND weft-spirv-tests --gtest_filter=Instructions.*/cpu*)
set_tests_properties(spirv.checked-mode-reports-nothing PROPERTIES ENVIRONMENT WEFT_CHECK=1)

add_executable(weft-spirv-cases cases.cpp)
target_link_libraries(weft-spirv-cases PRIVATE weft-test-support weft-tool-support)
target_compile_definitions(weft-spirv-cases PRIVATE
  WEFT_TO_SPIRV="${to_spirv}" WEFT_PTXAS="$<$<BOOL:${WEFT_PTXAS}>:${WEFT_PTXAS}>")
add_dependencies(weft-spirv-cases weft-command weft-write-spirv)
add_test(NAME spirv.benchmark-kernels-agree-with-their-source COMMAND weft-spirv-cases)
add_test(NAME spirv.unoptimised-benchmark-kernels-agree-with-their-source
  COMMAND weft-spirv-cases --back-end -O0)
