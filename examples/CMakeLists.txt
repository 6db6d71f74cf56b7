# Each example is a whole program, linked to Weft's own libOpenCL, so it needs no ICD loader. This
# folder builds as a part of Weft, or by itself:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_WEFT_IS && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(WeftExamples CXX)
if(NOT TARGET Weft::OpenCL)
  find_package(Weft REQUIRED)
endif()

set(CMAKE_CXX_STANDARD 17) # older releases of opencl.hpp fail in C++20
foreach(example saxpy reduction)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE Weft::OpenCL)
endforeach()

set(MPI_CXX_SKIP_MPICXX ON) # the example calls MPI's C functions
find_package(MPI QUIET)
if(MPI_FOUND)
  add_executable(stencil_mpi stencil_mpi.cpp)
  target_link_libraries(stencil_mpi PRIVATE Weft::OpenCL MPI::MPI_CXX)
endif()
