add_library(weft-builtins STATIC
  address_spaces.cpp
  atomics.cpp
  bit_fields.cpp
  bitcode.cpp
  call_sites.cpp
  collectives.cpp
  conversions.cpp
  dot_products.cpp
  elementwise.cpp
  group_copies.cpp
  halves.cpp
  library.cpp
  link_builtins.cpp
  overload.cpp
  relational.cpp
  rounding.cpp
  shuffles.cpp
  signature.cpp
  sub_group_blocks.cpp
  vector_access.cpp
  wide_numbers.cpp
)
target_include_directories(weft-builtins PUBLIC ..)
target_link_libraries(weft-builtins PUBLIC weft-passes)
target_precompile_headers(weft-builtins REUSE_FROM weft-passes)

get_target_property(kernel_lib_dir weft-kernel-lib BINARY_DIR)
add_dependencies(weft-builtins weft-kernel-lib)
set_source_files_properties(bitcode.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS WEFT_KERNEL_LIB_DIR="${kernel_lib_dir}"
  OBJECT_DEPENDS
    "${kernel_lib_dir}/with_fma.bc;${kernel_lib_dir}/without_fma.bc;${kernel_lib_dir}/on_card.bc")
