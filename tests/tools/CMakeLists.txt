find_package(nlohmann_json REQUIRED)

weft_add_test(weft-tools-test SOURCES case_test.cpp command_test.cpp dump_test.cpp passes_test.cpp
  LIBRARIES weft-tool-support nlohmann_json::nlohmann_json)
target_compile_options(weft-tools-test PRIVATE -O0)
target_compile_definitions(weft-tools-test PRIVATE WEFT_CMAKE="${CMAKE_COMMAND}")
add_dependencies(weft-tools-test weft-command)
