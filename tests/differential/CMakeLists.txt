find_package(CLI11 REQUIRED)
find_package(OpenCL REQUIRED)

add_library(weft-random-kernels STATIC
  arithmetic.cpp flow.cpp generate_control.cpp generate_expressions.cpp generate_kernel.cpp
  generate_statements.cpp interpreter.cpp printer.cpp reducer.cpp)
target_link_libraries(weft-random-kernels PUBLIC weft-headers)

# It goes through the ICD loader, so that it can be checked against other implementations.
add_executable(weft-differential device.cpp main.cpp)
target_link_libraries(weft-differential PRIVATE weft-random-kernels CLI11::CLI11 OpenCL::OpenCL)
target_compile_definitions(weft-differential PRIVATE
  WEFT_LIBRARY="${PROJECT_BINARY_DIR}/${WEFT_LIB_DIR}/libweft.so")
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise

add_test(NAME differential.RandomKernelsAgreeWithTheInterpreter
  COMMAND weft-differential --count 300 --jobs 2 --reduce-seconds 20)
set_tests_properties(differential.RandomKernelsAgreeWithTheInterpreter PROPERTIES
  PROCESSORS 2 ENVIRONMENT_MODIFICATION OCL_ICD_VENDORS=unset:)

weft_add_test(weft-tester-test SOURCES tester_test.cpp LIBRARIES weft-random-kernels)
target_compile_options(weft-tester-test PRIVATE -O0)
