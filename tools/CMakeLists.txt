add_subdirectory(weft)
add_subdirectory(spirv_helper)
