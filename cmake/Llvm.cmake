# Finds LLVM and Clang 22, and defines:
#   WEFT_LLVM_BIN_DIR   where clang, llvm-link, opt and FileCheck are
#   WEFT_LLVM_LIB_DIR   where the libraries and Clang's resource folder are
#   weft-llvm-headers   the headers alone
#   weft-llvm-static    static Clang and LLVM, for the compiler library
#   weft-llvm-shared    libLLVM.so, for tools that are not installed
#
# It asks llvm-config, because the targets of Debian's ClangConfig.cmake all link libLLVM.so.

find_program(WEFT_LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)

function(weft_llvm_config result)
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  # For another processor, the same files lie under its root. The tools are this machine's.
  if(CMAKE_CROSSCOMPILING AND NOT ARGN MATCHES "^--(bindir|version)$")
    list(TRANSFORM output PREPEND "${CMAKE_SYSROOT}")
  endif()
  set(${result} ${output} PARENT_SCOPE)
endfunction()

weft_llvm_config(WEFT_LLVM_VERSION --version)
if(NOT WEFT_LLVM_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "Weft needs LLVM 22, but ${WEFT_LLVM_CONFIG} is ${WEFT_LLVM_VERSION}")
endif()
weft_llvm_config(WEFT_LLVM_BIN_DIR --bindir)
weft_llvm_config(WEFT_LLVM_LIB_DIR --libdir)
weft_llvm_config(llvm_include_dir --includedir)

add_library(weft-llvm-headers INTERFACE)
target_include_directories(weft-llvm-headers SYSTEM INTERFACE ${llvm_include_dir})

add_library(weft-llvm-shared INTERFACE)
weft_llvm_config(llvm_shared --link-shared --libfiles)
target_link_libraries(weft-llvm-shared INTERFACE weft-llvm-headers ${llvm_shared})

set(clang_libraries CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit
    AnalysisLifetimeSafety Analysis ASTMatchers AST Support Lex Basic)
list(TRANSFORM clang_libraries REPLACE ".+" "${WEFT_LLVM_LIB_DIR}/libclang\\0.a")
weft_llvm_config(llvm_static --link-static --libfiles x86 aarch64 nvptx passes runtimedyld
  executionengine linker irreader bitwriter lto coverage option plugins windowsdriver
  frontenddriver frontendhlsl frontendopenmp)
find_package(ZLIB REQUIRED)
find_library(WEFT_ZSTD zstd REQUIRED)

add_library(weft-llvm-static INTERFACE)
target_link_libraries(weft-llvm-static INTERFACE weft-llvm-headers
  -Wl,--start-group ${clang_libraries} ${llvm_static} -Wl,--end-group
  ZLIB::ZLIB ${WEFT_ZSTD} Threads::Threads ${CMAKE_DL_LIBS})
