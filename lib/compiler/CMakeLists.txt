add_subdirectory(builtins)

# Clang's OpenCL header becomes a string, so that nothing outside the installed tree is needed.
set(clang_header ${WEFT_LLVM_LIB_DIR}/clang/22/include/opencl-c-base.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${clang_header})
file(READ ${clang_header} clang_header_text)
file(CONFIGURE OUTPUT opencl-c-base.h.inc CONTENT "R\"header(@clang_header_text@)header\"" @ONLY)

add_library(weft-compiler MODULE
  back_end.cpp
  bitcode.cpp
  build_options.cpp
  cache.cpp
  compiler.cpp
  cpu_instruments.cpp
  cpu_pipeline.cpp
  cpu_target.cpp
  debug_options.cpp
  emit_ir.cpp
  front_end.cpp
  isolation.cpp
  loader.cpp
  native_tools.cpp
  optimiser.cpp
  pipeline.cpp
  program.cpp
  program_binary.cpp
  ptx_pipeline.cpp
  ptx_target.cpp
  record.cpp
)
target_include_directories(weft-compiler PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft-compiler PRIVATE weft-builtins weft-passes weft-llvm-static)
target_precompile_headers(weft-compiler PRIVATE ${PROJECT_SOURCE_DIR}/passes/precompiled.h)
target_link_options(weft-compiler PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--gc-sections LINKER:-z,defs LINKER:-z,nodelete)
weft_install(weft-compiler ${WEFT_PRIVATE_DIR})
