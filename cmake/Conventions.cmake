# What every target shares: language, warnings, the installed layout and the public headers.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp") # lets ccache keep precompiled headers
  add_link_options(-fuse-ld=lld)
endif()

# An application may have loaded an older libstdc++.so.6. The SPIR-V helper is a process of its own.
if(WEFT_PORTABLE)
  add_link_options($<$<NOT:$<BOOL:$<TARGET_PROPERTY:WEFT_IN_HELPER>>>:-static-libstdc++>)
endif()

# The build tree has the layout of the installed one, so that Weft finds its parts in both.
set(WEFT_BIN_DIR bin)
set(WEFT_LIB_DIR lib)
set(WEFT_PRIVATE_DIR lib/weft)

# Builds `target` into `folder` of the build tree and installs it in `folder` of the prefix.
function(weft_install target folder)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  weft_set_install_rpath(${target} ${folder} ${WEFT_THIRD_PARTY_DIR})
  install(TARGETS ${target} RUNTIME DESTINATION ${folder} LIBRARY DESTINATION ${folder})
endfunction()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_path(WEFT_OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)

# include/weft, the Khronos headers and {fmt}: what every folder may use.
add_library(weft-headers INTERFACE)
target_include_directories(weft-headers INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(weft-headers SYSTEM INTERFACE ${WEFT_OPENCL_INCLUDE_DIR})
target_compile_definitions(weft-headers INTERFACE
  CL_TARGET_OPENCL_VERSION=300 CL_ENABLE_BETA_EXTENSIONS WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft-headers INTERFACE fmt::fmt$<$<BOOL:${WEFT_PORTABLE}>:-header-only>)
