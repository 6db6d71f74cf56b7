weft_add_test(weft-language-tests AS_ONE SOURCES
  cpp_test.cpp
  extensions_test.cpp
  foreign_ir_test.cpp
  names_test.cpp
  objects_test.cpp
  source_text_test.cpp
  wide_numbers_test.cpp
)
weft_test_on_stand_in(weft-language-tests weft-language-tests --gtest_filter=*/cuda*)

# Wraps IR that no front end would write as a program binary.
add_executable(weft-write-binary write_binary.cpp
  ${PROJECT_SOURCE_DIR}/lib/compiler/storage/program_binary.cpp ${PROJECT_SOURCE_DIR}/lib/compiler/storage/record.cpp)
target_include_directories(weft-write-binary PRIVATE ${PROJECT_SOURCE_DIR}/lib/compiler)
target_link_libraries(weft-write-binary PRIVATE weft-headers weft-llvm-shared)
add_dependencies(weft-language-tests weft-write-binary weft-command)
target_compile_definitions(weft-language-tests PRIVATE
  WEFT_WRITE_BINARY="$<TARGET_FILE:weft-write-binary>" WEFT_LLVM_AS="${WEFT_LLVM_BIN_DIR}/llvm-as"
  WEFT_PTXAS="$<$<BOOL:${WEFT_PTXAS}>:${WEFT_PTXAS}>")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME language.without-avx
    COMMAND weft-language-tests --gtest_filter=WideNumbers.*/cpu*:Extensions.*/cpu*)
  set_tests_properties(language.without-avx PROPERTIES ENVIRONMENT WEFT_CPU_ISA=sse4.2)
endif()
