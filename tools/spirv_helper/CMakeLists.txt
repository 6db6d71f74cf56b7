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

set(spirv_tools $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools>)

# The helper has its own copy. Inside a conda prefix, the library would pick up conda's libraries.
set(translator ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/libLLVMSPIRVLib.so.22.1)
configure_file(${WEFT_SPIRV_TRANSLATOR} ${translator} COPYONLY)
add_library(weft-spirv-libraries INTERFACE)
target_include_directories(weft-spirv-libraries INTERFACE .)
target_include_directories(weft-spirv-libraries SYSTEM INTERFACE ${WEFT_SPIRV_HEADERS})
target_link_libraries(weft-spirv-libraries INTERFACE
  weft-headers weft-llvm-shared ${translator} ${spirv_tools})

add_library(weft-spirv-objects OBJECT adapt.cpp aggregates.cpp declarations.cpp for_translator.cpp
  for_validator.cpp main.cpp words.cpp ${PROJECT_SOURCE_DIR}/lib/compiler/storage/record.cpp)
target_include_directories(weft-spirv-objects PRIVATE
  ${PROJECT_SOURCE_DIR}/lib/compiler ${PROJECT_SOURCE_DIR}/passes)
target_link_libraries(weft-spirv-objects PRIVATE weft-spirv-libraries)

# The translator needs a libLLVM.so.22.1. This one has only what it and the helper use, and none of
# the system's libraries that the whole one brings. It has a folder of its own, since `weft run` puts
# the private one on the application's library path.
set(llvm_dir ${WEFT_PRIVATE_DIR}/spirv)
add_custom_command(OUTPUT wanted.ld
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DFILES=$<TARGET_OBJECTS:weft-spirv-objects>"
          -DTRANSLATOR=${translator} -DOUTPUT=wanted.ld -P ${CMAKE_CURRENT_SOURCE_DIR}/ListSymbols.cmake
  DEPENDS weft-spirv-objects $<TARGET_OBJECTS:weft-spirv-objects> ${translator} ListSymbols.cmake
  VERBATIM)
file(CONFIGURE OUTPUT versions.map CONTENT "LLVM_22.1 { global: *; };\n")
add_library(weft-spirv-llvm SHARED wanted.ld)
target_link_libraries(weft-spirv-llvm PRIVATE weft-llvm-static)
target_link_options(weft-spirv-llvm PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/wanted.ld
  -Xlinker --version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map -Wl,-Bsymbolic-functions -s)
set_target_properties(weft-spirv-llvm PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME LLVM SOVERSION 22.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${llvm_dir}
  LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/wanted.ld)

add_executable(weft-spirv $<TARGET_OBJECTS:weft-spirv-objects>)
target_link_libraries(weft-spirv PRIVATE weft-headers weft-spirv-llvm ${translator} ${spirv_tools})
set_target_properties(weft-spirv PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR} BUILD_RPATH_USE_ORIGIN ON)
weft_set_install_rpath(weft-spirv ${WEFT_PRIVATE_DIR} ${WEFT_PRIVATE_DIR} ${llvm_dir} ${WEFT_THIRD_PARTY_DIR})
weft_set_install_rpath(weft-spirv-llvm ${llvm_dir} ${WEFT_THIRD_PARTY_DIR})
set_target_properties(weft-spirv weft-spirv-llvm PROPERTIES WEFT_IN_HELPER ON)
add_dependencies(weft-compiler weft-spirv)

install(TARGETS weft-spirv DESTINATION ${WEFT_PRIVATE_DIR})
install(TARGETS weft-spirv-llvm LIBRARY DESTINATION ${llvm_dir} NAMELINK_SKIP)
install(FILES ${translator} DESTINATION ${WEFT_PRIVATE_DIR})
