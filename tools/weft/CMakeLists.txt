find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
set(cases_dir share/weft/cases)

# What `weft` shares with its measuring process. It takes {fmt} as headers only, because libfmt.so
# would bring the system's libstdc++.so with it.
add_library(weft-tool-support STATIC ../bench/case.cpp ../bench/host_patterns.cpp
  ../common/icd.cpp ../common/system.cpp)
target_include_directories(weft-tool-support PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_include_directories(weft-tool-support SYSTEM PUBLIC ${WEFT_OPENCL_INCLUDE_DIR})
target_compile_definitions(weft-tool-support PUBLIC
  $<TARGET_PROPERTY:weft-headers,INTERFACE_COMPILE_DEFINITIONS>)
target_link_libraries(weft-tool-support PUBLIC fmt::fmt-header-only ${CMAKE_DL_LIBS})

# Its C++ library is static, so that a runtime which brings a newer one, as Intel's does, loads.
add_executable(weft-measure ../bench/measure.cpp)
target_link_libraries(weft-measure PRIVATE weft-tool-support)
target_link_options(weft-measure PRIVATE -static-libstdc++ -static-libgcc)
weft_install(weft-measure ${WEFT_PRIVATE_DIR})

add_executable(weft-command cache.cpp compile.cpp devices.cpp main.cpp run.cpp
  ../bench/bench.cpp ../bench/chart.cpp ../bench/report.cpp ../bench/runner.cpp
  ../bench/runtimes.cpp)
target_link_libraries(weft-command PRIVATE
  weft-tool-support CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(weft-command PRIVATE WEFT_LIBRARY="${WEFT_LIB_DIR}/libweft.so"
  WEFT_PRIVATE_DIR="${WEFT_PRIVATE_DIR}" WEFT_CASES_DIR="${cases_dir}")
# CLI11 and the JSON library are slow to optimise, and nothing waits for them.
set_source_files_properties(devices.cpp main.cpp ../bench/report.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(weft-command PROPERTIES OUTPUT_NAME weft)
add_dependencies(weft-command weft-measure)
weft_install(weft-command ${WEFT_BIN_DIR})

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/weft)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/bench/cases ${PROJECT_BINARY_DIR}/${cases_dir} SYMBOLIC)
install(DIRECTORY ../bench/cases/ DESTINATION ${cases_dir})
