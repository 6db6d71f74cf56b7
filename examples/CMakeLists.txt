# Each is a whole program, linked to Weft's own libOpenCL.so.1, so it needs no ICD loader.
foreach(example saxpy reduction)
  add_executable(${example} ${example}.cpp)
  target_include_directories(${example} SYSTEM PRIVATE ${WEFT_OPENCL_INCLUDE_DIR})
  target_link_libraries(${example} PRIVATE weft-opencl)
endforeach()
