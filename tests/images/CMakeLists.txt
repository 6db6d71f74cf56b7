weft_add_test(weft-image-tests AS_ONE SOURCES
  api_test.cpp
  formats_test.cpp
  intel_sub_groups_test.cpp
  kernels_test.cpp
)
target_compile_definitions(weft-image-tests PRIVATE
  CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
