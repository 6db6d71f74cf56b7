weft_add_test_driver(third third_driver.cpp)

weft_add_test(weft-target-tests AS_ONE SOURCES third_target_test.cpp)
target_compile_options(weft-target-tests PRIVATE -O0)
add_dependencies(weft-target-tests weft-third-tree)
set_tests_properties(weft-target-tests PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${tree};WEFT_DEVICES=third,cpu")
