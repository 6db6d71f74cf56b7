# What matters most on a GPU, but holds on every device.
weft_add_test(weft-gpu-tests SOURCES large_launch_test.cpp mixed_context_test.cpp
  nvidia_extensions_test.cpp overlap_test.cpp staging_test.cpp)

# What the driver asks of CUDA, and what it makes of the answers.
weft_add_test(weft-cuda-driver-tests
  LIBRARIES weft-cuda-parts weft-cuda-stand-in weft-tool-support SOURCES
  api_test.cpp
  cards_test.cpp
  failure_test.cpp
  graph_test.cpp
  host_costs_test.cpp
  launch_plan_test.cpp
  limits_test.cpp
  streams_test.cpp
)
target_compile_definitions(weft-cuda-driver-tests PRIVATE
  WEFT_CUDA_STAND_IN_DIR="${WEFT_CUDA_STAND_IN_DIR}")
if(NOT WEFT_BORROWED_COMPILER) # the sanitizers leave out the tests that run the command
  add_dependencies(weft-cuda-driver-tests weft-command weft-icd)
endif()
find_path(WEFT_CUDA_INCLUDE_DIR cudaTypedefs.h PATHS /usr/local/cuda/include)
if(WEFT_CUDA_INCLUDE_DIR)
  target_include_directories(weft-cuda-driver-tests SYSTEM PRIVATE ${WEFT_CUDA_INCLUDE_DIR})
endif()

# NVIDIA's OpenCL, and a program that lists the platforms through any loader.
add_library(weft-mock-nvidia-opencl SHARED mock_nvidia_opencl.cpp)
set_target_properties(weft-mock-nvidia-opencl PROPERTIES
  OUTPUT_NAME nvidia-opencl SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY mock)
add_executable(weft-list-platforms list_platforms.cpp)
target_link_libraries(weft-mock-nvidia-opencl PRIVATE weft-headers)
target_link_libraries(weft-list-platforms PRIVATE weft-headers ${CMAKE_DL_LIBS})

find_package(OpenCL REQUIRED)
weft_add_test(weft-beside-nvidia-tests SOURCES beside_nvidia_test.cpp)
target_compile_definitions(weft-beside-nvidia-tests PRIVATE
  WEFT_CUDA_STAND_IN_DIR="${WEFT_CUDA_STAND_IN_DIR}" WEFT_ICD_LOADER="${OpenCL_LIBRARY}"
  WEFT_MOCK_NVIDIA_DIR="$<TARGET_FILE_DIR:weft-mock-nvidia-opencl>"
  WEFT_LIST_PLATFORMS="$<TARGET_FILE:weft-list-platforms>")
add_dependencies(weft-beside-nvidia-tests weft-command weft-cuda-stand-in weft-list-platforms
  weft-mock-nvidia-opencl)

function(weft_test_on_stand_in name)
  add_test(NAME stand-in.${name} COMMAND ${ARGN})
  set_tests_properties(stand-in.${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "LD_LIBRARY_PATH=${WEFT_CUDA_STAND_IN_DIR};CUDA_STAND_IN_STRICT=1"
    FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
endfunction()

# The device tests run on the stand-in here, and go into the archive to run on real cards.
foreach(tests weft-api-tests weft-gpu-tests weft-image-tests compiler-tests kernel-lib-tests)
  weft_test_on_stand_in(${tests} ${tests} --gtest_filter=*/cuda*)
  weft_add_to_archive(${tests})
endforeach()

# This one reads the source tree, so it stays out of the archive.
weft_test_on_stand_in(weft-ptx-test weft-ptx-test --gtest_filter=*/cuda*)

set_property(TEST stand-in.kernel-lib-tests APPEND PROPERTY ENVIRONMENT ULP_SAMPLES=200)

weft_test_on_stand_in(benchmark-gives-the-results-of-the-cpu
  weft-command bench weft:cuda weft:cpu --size small --quick)

weft_test_on_stand_in(benchmark-times-the-host
  weft-command bench weft:cuda weft:cpu --host --size small --quick)

weft_test_on_stand_in(random-kernels-agree-with-the-interpreter
  weft-differential --count 50 --reduce-seconds 20)
set_property(TEST stand-in.random-kernels-agree-with-the-interpreter APPEND PROPERTY
  ENVIRONMENT_MODIFICATION WEFT_DEVICES=set:cuda OCL_ICD_VENDORS=unset:)

install(PROGRAMS weft-check-gpu DESTINATION ${WEFT_BIN_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_SOURCE_DIR}/docs/cuda.md DESTINATION share/doc/weft
  COMPONENT tests EXCLUDE_FROM_ALL)
