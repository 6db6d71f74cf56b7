# Where the archive has what a bare machine lacks, and its tests. RPATHs find the libraries there.
set(WEFT_THIRD_PARTY_DIR ${WEFT_PRIVATE_DIR}/third-party)
set(WEFT_TESTS_DIR ${WEFT_PRIVATE_DIR}/tests)

# Lets `target`, installed in `folder`, find libraries in the other folders of the prefix.
function(weft_set_install_rpath target folder)
  foreach(other ${ARGN})
    cmake_path(RELATIVE_PATH other BASE_DIRECTORY ${folder})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${other}")
  endforeach()
endfunction()

# Puts a test program in the archive. `cmake --install` leaves it out.
function(weft_add_to_archive target)
  weft_set_install_rpath(${target} ${WEFT_TESTS_DIR} ${WEFT_PRIVATE_DIR} ${WEFT_THIRD_PARTY_DIR})
  install(TARGETS ${target} DESTINATION ${WEFT_TESTS_DIR} COMPONENT tests EXCLUDE_FROM_ALL)
endfunction()
