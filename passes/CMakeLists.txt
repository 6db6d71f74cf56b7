add_library(weft-passes STATIC
  common/lower_printf.cpp
  common/primitives.cpp
)
target_include_directories(weft-passes PUBLIC .)
target_link_libraries(weft-passes PUBLIC weft-headers weft-llvm-headers)
target_precompile_headers(weft-passes PRIVATE precompiled.h)
