# The program that validates SPIR-V and translates it to LLVM's IR. Weft works without it.
option(WEFT_SPIRV "Build the SPIR-V helper if its libraries are found" ON)
if(NOT WEFT_SPIRV)
  return()
endif()

# The translator comes from the distribution, or from conda-forge through tools/install-translator.
find_library(WEFT_SPIRV_TRANSLATOR NAMES libLLVMSPIRVLib.so.22.1
  HINTS ${WEFT_LLVM_LIB_DIR} PATHS ${PROJECT_BINARY_DIR}/translator/lib $ENV{CONDA_PREFIX}/lib)
find_package(SPIRV-Tools CONFIG QUIET)
find_path(WEFT_SPIRV_HEADERS spirv/unified1/spirv.hpp)
if(NOT WEFT_SPIRV_TRANSLATOR OR NOT SPIRV-Tools_FOUND OR NOT WEFT_SPIRV_HEADERS)
  message(STATUS "Building without SPIR-V, which needs SPIRV-LLVM-Translator 22, SPIRV-Tools and "
    "SPIRV-Headers: see docs/spirv.md")
  return()
endif()

# The helper has its own copy. Inside a conda prefix, the library would pick up conda's libraries.
set(translator ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/libLLVMSPIRVLib.so.22.1)
configure_file(${WEFT_SPIRV_TRANSLATOR} ${translator} COPYONLY)
add_library(weft-spirv-libraries INTERFACE)
target_include_directories(weft-spirv-libraries INTERFACE .)
target_include_directories(weft-spirv-libraries SYSTEM INTERFACE ${WEFT_SPIRV_HEADERS})
target_link_libraries(weft-spirv-libraries INTERFACE
  weft-headers weft-llvm-shared ${translator} SPIRV-Tools-static)

add_executable(weft-spirv adapt.cpp aggregates.cpp declarations.cpp for_translator.cpp
  for_validator.cpp main.cpp words.cpp ${PROJECT_SOURCE_DIR}/lib/compiler/storage/record.cpp)
target_include_directories(weft-spirv PRIVATE
  ${PROJECT_SOURCE_DIR}/lib/compiler ${PROJECT_SOURCE_DIR}/passes)
target_link_libraries(weft-spirv PRIVATE weft-spirv-libraries)
set_target_properties(weft-spirv PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}
  BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(weft-compiler weft-spirv)

# A component of its own keeps them out of the archive, which would need all of libLLVM.so.
install(TARGETS weft-spirv DESTINATION ${WEFT_PRIVATE_DIR} COMPONENT spirv)
install(FILES ${translator} DESTINATION ${WEFT_PRIVATE_DIR} COMPONENT spirv)
