weft_add_test_driver(faulty faulty_driver.cpp)
target_compile_definitions(weft-faulty-driver PRIVATE
  WEFT_CUDA_DRIVER="$<TARGET_FILE:weft-driver-cuda>")

weft_add_test(weft-verification-tests AS_ONE SOURCES allowed_test.cpp faults_test.cpp memory_test.cpp)
target_compile_options(weft-verification-tests PRIVATE -O0)
add_dependencies(weft-verification-tests weft-cuda-stand-in weft-faulty-tree)
set_tests_properties(weft-verification-tests PROPERTIES TIMEOUT 300 ENVIRONMENT
  "LD_LIBRARY_PATH=${tree}:${WEFT_CUDA_STAND_IN_DIR};CUDA_STAND_IN_STRICT=1;WEFT_DEVICES=faulty;WEFT_VERIFY=1")
