set(WEFT_CUDA_STAND_IN_DIR ${CMAKE_CURRENT_BINARY_DIR}/lib CACHE INTERNAL
  "The folder that holds the stand-in libcuda.so.1")

add_library(weft-cuda-stand-in SHARED api/ledger.cpp)
set_target_properties(weft-cuda-stand-in PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${WEFT_CUDA_STAND_IN_DIR})
target_include_directories(weft-cuda-stand-in PUBLIC ..)
target_link_libraries(weft-cuda-stand-in PRIVATE weft-headers Threads::Threads)
