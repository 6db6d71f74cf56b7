# `cpack` makes a Debian package, and an archive that runs wherever it is unpacked, on a machine that
# has only glibc and libstdc++, or with WEFT_PORTABLE only glibc.
# CompletePackage.cmake adds what `cmake --install` does not have.

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Weft Unspecified /)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Weft project")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Weft runs OpenCL programs on CPUs and NVIDIA GPUs. This package has its
installable client driver, a libOpenCL to link directly, and the weft command.")
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/conffiles)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(CONFIGURE OUTPUT conffiles CONTENT "/etc/OpenCL/vendors/weft.icd\n")

# A file of each project whose code is compiled in or copied, so that its notice can be found.
function(weft_note_header header)
  find_file(found ${header} NO_CACHE REQUIRED)
  set(CPACK_WEFT_COMPILED_IN ${CPACK_WEFT_COMPILED_IN} ${found} PARENT_SCOPE)
endfunction()
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
  OUTPUT_VARIABLE cxx_library OUTPUT_STRIP_TRAILING_WHITESPACE)
if(WEFT_PORTABLE) # conda has the notice only with the shared library, which the helper gets.
  set(cxx_library ${WEFT_LLVM_LIB_DIR}/libstdc++.so.6)
  set(CPACK_WEFT_HELPER_LIBRARIES ${cxx_library})
endif()
set(CPACK_WEFT_COMPILED_IN ${WEFT_LLVM_LIB_DIR}/libLLVMCore.a ${WEFT_LLVM_LIB_DIR}/libclangSema.a
  ${cxx_library})
foreach(header CL/cl.h CLI/CLI.hpp fmt/core.h nlohmann/json.hpp)
  weft_note_header(${header})
endforeach()
if(TARGET weft-spirv)
  list(APPEND CPACK_WEFT_COMPILED_IN ${WEFT_SPIRV_TRANSLATOR})
  weft_note_header(spirv-tools/libspirv.h)
  weft_note_header(spirv/unified1/spirv.hpp)
endif()
weft_note_header(CL/opencl.hpp)
set(CPACK_WEFT_THIRD_PARTY_DIR ${WEFT_THIRD_PARTY_DIR})
set(CPACK_WEFT_PORTABLE ${WEFT_PORTABLE})
set(CPACK_WEFT_STRIP ${CMAKE_STRIP})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/CompletePackage.cmake)

# CPack reads this for each kind of package. The archive gets the device tests.
set(CPACK_WEFT_HAS_TESTS ${WEFT_BUILD_TESTS})
find_file(gtest_header gtest/gtest.h NO_CACHE)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/PackageKind.cmake)
file(CONFIGURE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} @ONLY CONTENT [[
if(NOT CPACK_GENERATOR STREQUAL "DEB" AND CPACK_WEFT_HAS_TESTS)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "@PROJECT_BINARY_DIR@" Weft tests /)
  list(APPEND CPACK_WEFT_COMPILED_IN "@gtest_header@")
endif()
]])
include(CPack)
