add_subdirectory(weft)
