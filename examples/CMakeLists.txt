# Each example is a whole program, linked to Weft's own libOpenCL, so it needs no ICD loader. This
# folder builds as a part of Weft, or by itself:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_WEFT_IS && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(WeftExamples CXX)
if(NOT TARGET Weft::OpenCL)
  find_package(Weft REQUIRED)
endif()

foreach(example saxpy reduction)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE Weft::OpenCL)
endforeach()
