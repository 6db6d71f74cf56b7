# `cpack` makes one archive that runs wherever it is unpacked, on a machine that has only glibc and
# libstdc++. CompleteArchive.cmake adds the other libraries, which RPATHs find in this folder.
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

set(CPACK_GENERATOR TXZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_CMAKE_PROJECTS
  ${PROJECT_BINARY_DIR} Weft Unspecified / ${PROJECT_BINARY_DIR} Weft tests /)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/CompleteArchive.cmake)
set(CPACK_WEFT_THIRD_PARTY_DIR ${WEFT_THIRD_PARTY_DIR})
# A file of each project whose code is compiled in, so that its notice can be found.
set(CPACK_WEFT_COMPILED_IN ${WEFT_LLVM_LIB_DIR}/libLLVMCore.a ${WEFT_LLVM_LIB_DIR}/libclangSema.a
  include/CL/cl.h include/CLI/CLI.hpp include/nlohmann/json.hpp include/gtest/gtest.h)
include(CPack)
