add_subdirectory(builtins)

# LLVM is not instrumented, so a build for sanitizers gains little from a compiler of its own.
set(WEFT_BORROWED_COMPILER "" CACHE FILEPATH "The libweft-compiler.so of another build, to use here")
if(WEFT_BORROWED_COMPILER)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR})
  file(CREATE_LINK ${WEFT_BORROWED_COMPILER}
    ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/libweft-compiler.so SYMBOLIC)
  add_custom_target(weft-compiler)
  return()
endif()

# Clang's OpenCL header becomes a string, so that nothing outside the installed tree is needed.
set(clang_header ${WEFT_LLVM_LIB_DIR}/clang/22/include/opencl-c-base.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${clang_header})
file(READ ${clang_header} clang_header_text)
file(CONFIGURE OUTPUT opencl-c-base.h.inc CONTENT "R\"header(@clang_header_text@)header\"" @ONLY)

add_library(weft-compiler MODULE
  compiler.cpp
  frontend/build_options.cpp
  frontend/builtin_declarations.cpp
  frontend/cpp_builtins.cpp
  frontend/debug_options.cpp
  frontend/emit_ir.cpp
  frontend/front_end.cpp
  frontend/inline_ptx.cpp
  frontend/intel_sub_groups.cpp
  frontend/preprocessing.cpp
  frontend/saved_program.cpp
  frontend/source_limits.cpp
  frontend/statement_depth.cpp
  frontend/watched_files.cpp
  host/interposed.cpp
  host/isolation.cpp
  jit/loader.cpp
  jit/native_tools.cpp
  link/check_images.cpp
  link/check_inline_ptx.cpp
  link/check_interfaces.cpp
  link/check_operations.cpp
  link/check_target.cpp
  link/constructors.cpp
  link/program_limits.cpp
  link/whole_program.cpp
  program.cpp
  spirv/front_end.cpp
  spirv/helper_process.cpp
  storage/bitcode.cpp
  storage/cache.cpp
  storage/program_binary.cpp
  storage/record.cpp
  targets/back_end.cpp
  targets/code_generator.cpp
  targets/cpu.cpp
  targets/object_code.cpp
  targets/pipeline.cpp
  targets/ptx.cpp
)
target_include_directories(weft-compiler PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft-compiler PRIVATE weft-builtins weft-passes weft-llvm-static)
target_precompile_headers(weft-compiler PRIVATE ${PROJECT_SOURCE_DIR}/passes/precompiled.h)
target_link_options(weft-compiler PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--gc-sections LINKER:-z,defs LINKER:-z,nodelete)
foreach(interposed __cxa_atexit malloc calloc realloc _Znwm _Znam _ZnwmSt11align_val_tRKSt9nothrow_t
    __cxa_guard_acquire __cxa_guard_release pthread_once pthread_mutex_lock pthread_mutex_unlock)
  target_link_options(weft-compiler PRIVATE LINKER:--wrap=${interposed})
endforeach()
weft_install(weft-compiler ${WEFT_PRIVATE_DIR})
if(WEFT_PORTABLE) # An old libgcc_s lacks the conversions of halves.
  target_link_libraries(weft-compiler PRIVATE gcc)
endif()
