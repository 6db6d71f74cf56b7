# Run by CPack on the staged tree. Adds the notices of all third-party code, which it takes from the
# Debian packages. Registers the ICD in a Debian package, and gives an archive the shared libraries
# that a bare machine lacks.
set(root ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(notices ${root}/share/doc/weft/third-party)

# It names the library by its path in the staged tree.
file(REMOVE_RECURSE ${root}/etc)
if(CPACK_GENERATOR STREQUAL "DEB")
  file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/etc/OpenCL/vendors/weft.icd
    "${CPACK_PACKAGING_INSTALL_PREFIX}/lib/libweft.so\n")
endif()

file(GLOB_RECURSE files ${root}/*)
foreach(file ${files})
  file(READ ${file} magic LIMIT 4 HEX)
  if(magic STREQUAL "7f454c46")
    list(APPEND binaries ${file})
  endif()
endforeach()
file(GET_RUNTIME_DEPENDENCIES MODULES ${binaries} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|OpenCL)\\.so"
    "^libLLVM")

set(origins ${CPACK_WEFT_COMPILED_IN})
foreach(library ${libraries})
  file(REAL_PATH ${library} real)
  list(APPEND origins ${real})
  if(NOT CPACK_GENERATOR STREQUAL "DEB")
    cmake_path(GET library FILENAME name)
    file(MAKE_DIRECTORY ${root}/${CPACK_WEFT_THIRD_PARTY_DIR})
    file(COPY_FILE ${real} ${root}/${CPACK_WEFT_THIRD_PARTY_DIR}/${name})
  endif()
endforeach()

function(ask_dpkg result)
  execute_process(COMMAND dpkg-query ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

file(WRITE ${notices}/SOURCES "The source packages of the third-party code that Weft uses:\n")

# The SPIR-V translator alone may come from conda, whose record says where it unpacked the notice.
if(CPACK_WEFT_TRANSLATOR)
  cmake_path(GET CPACK_WEFT_TRANSLATOR PARENT_PATH folder)
  file(GLOB record ${folder}/../conda-meta/libllvmspirv22-*.json)
  if(record)
    file(READ ${record} record)
    string(JSON version GET "${record}" version)
    string(JSON unpacked GET "${record}" extracted_package_dir)
    file(APPEND ${notices}/SOURCES "libllvmspirv22: conda-forge's llvm-spirv ${version}\n")
    file(COPY_FILE ${unpacked}/info/licenses/LICENSE.TXT ${notices}/libllvmspirv22)
  else()
    file(REAL_PATH ${CPACK_WEFT_TRANSLATOR} real)
    list(APPEND origins ${real})
  endif()
endif()

foreach(origin ${origins})
  # dpkg may know a file by its path from before /lib was merged into /usr/lib.
  string(REGEX REPLACE "^(/usr)?/" "" origin ${origin})
  ask_dpkg(owner --search */${origin})
  string(REGEX MATCH "^[^:,]+" package "${owner}")
  ask_dpkg(source --show "--showformat=\${source:Package} \${source:Version}\n" ${package})
  file(APPEND ${notices}/SOURCES "${package}: ${source}")

  file(READ /usr/share/doc/${package}/copyright notice)
  file(WRITE ${notices}/${package} "${notice}")
  string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" licences "${notice}")
  foreach(licence ${licences})
    file(COPY ${licence} DESTINATION ${notices}/common-licenses FOLLOW_SYMLINK_CHAIN)
  endforeach()
endforeach()
