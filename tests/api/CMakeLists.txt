weft_add_test(weft-api-tests SOURCES
  alignment_test.cpp
  buffer_test.cpp
  command_buffer_test.cpp
  errors_test.cpp
  event_test.cpp
  guest_test.cpp
  isolation_test.cpp
  kernel_test.cpp
  platform_test.cpp
  program_test.cpp
  range_test.cpp
  shared_memory_test.cpp
  transfer_test.cpp
  unified_memory_test.cpp
)
target_compile_definitions(weft-api-tests PRIVATE
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)

# The same tests through the system's ICD loader, which takes the place of Weft's libOpenCL.so.1.
find_package(OpenCL REQUIRED)
cmake_path(GET OpenCL_LIBRARY PARENT_PATH loader_folder)
add_test(NAME api-through-the-icd-loader COMMAND weft-api-tests)
set_tests_properties(api-through-the-icd-loader PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${loader_folder} TIMEOUT 300)
