# `cpack` makes a Debian package, and an archive that runs wherever it is unpacked, on a machine that
# has only glibc and libstdc++. CompletePackage.cmake adds what `cmake --install` does not have.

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
set(CPACK_WEFT_COMPILED_IN ${WEFT_LLVM_LIB_DIR}/libLLVMCore.a ${WEFT_LLVM_LIB_DIR}/libclangSema.a
  include/CL/cl.h include/CL/opencl.hpp include/CLI/CLI.hpp include/fmt/core.h
  include/nlohmann/json.hpp libstdc++.a)
set(CPACK_WEFT_THIRD_PARTY_DIR ${WEFT_THIRD_PARTY_DIR})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/CompletePackage.cmake)

if(TARGET weft-spirv)
  set(CPACK_WEFT_TRANSLATOR ${WEFT_SPIRV_TRANSLATOR})
  list(APPEND CPACK_WEFT_COMPILED_IN libSPIRV-Tools.a include/spirv/unified1/spirv.hpp)
endif()

# CPack reads this for each kind of package. The archive gets the device tests.
set(CPACK_WEFT_HAS_TESTS ${WEFT_BUILD_TESTS})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/PackageKind.cmake)
file(CONFIGURE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} @ONLY CONTENT [[
if(NOT CPACK_GENERATOR STREQUAL "DEB" AND CPACK_WEFT_HAS_TESTS)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "@PROJECT_BINARY_DIR@" Weft tests /)
  list(APPEND CPACK_WEFT_COMPILED_IN include/gtest/gtest.h)
endif()
]])
include(CPack)
