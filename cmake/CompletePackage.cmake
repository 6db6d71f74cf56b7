# Run by CPack on the staged tree. Adds the notices of all third-party code. Registers the ICD in a
# Debian package, and gives an archive the shared libraries that a bare machine lacks.
cmake_policy(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/Notices.cmake)
set(root ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(third_party ${root}/${CPACK_WEFT_THIRD_PARTY_DIR})

# It names the library by its path in the staged tree.
file(REMOVE_RECURSE ${root}/etc)
if(CPACK_GENERATOR STREQUAL "DEB")
  file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/etc/OpenCL/vendors/weft.icd
    "${CPACK_PACKAGING_INSTALL_PREFIX}/lib/libweft.so\n")
endif()

file(GLOB_RECURSE files ${root}/*)
foreach(file ${files})
  file(READ ${file} magic LIMIT 4 HEX)
  if(magic STREQUAL "7f454c46" AND NOT IS_SYMLINK ${file})
    list(APPEND binaries ${file})
  endif()
endforeach()
file(GET_RUNTIME_DEPENDENCIES MODULES ${binaries} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|OpenCL)\\.so"
    "^libLLVM")
list(APPEND libraries ${CPACK_WEFT_HELPER_LIBRARIES})

set(notices ${root}/share/doc/weft/third-party)
file(WRITE ${notices}/SOURCES "The source packages of the third-party code that Weft uses:\n")
foreach(origin ${CPACK_WEFT_COMPILED_IN} ${libraries})
  add_notice(${notices} ${origin})
endforeach()
if(CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

# A portable build's copies get names of their own, so that they never stand in for the
# application's libraries, nor those for them.
file(MAKE_DIRECTORY ${third_party})
foreach(library ${libraries})
  cmake_path(GET library FILENAME name)
  set(copy ${name})
  if(CPACK_WEFT_PORTABLE)
    string(REGEX REPLACE "^lib" "libweft-" copy ${name})
    list(APPEND renamings --replace-needed ${name} ${copy})
  endif()
  file(COPY_FILE ${library} ${third_party}/${copy})
  list(APPEND copies ${third_party}/${copy})
endforeach()
if(NOT CPACK_WEFT_PORTABLE)
  return()
endif()

function(patch file)
  execute_process(COMMAND patchelf ${ARGN} ${file} OUTPUT_VARIABLE output
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()
foreach(copy ${copies})
  execute_process(COMMAND ${CPACK_WEFT_STRIP} ${copy} COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET copy FILENAME name)
  patch(${copy} --set-soname ${name})
endforeach()
foreach(binary ${binaries} ${copies})
  patch(${binary} ${renamings})
  # conda's compiler has added the folder of its own libraries.
  patch(${binary} --print-rpath)
  string(REPLACE ":" ";" folders "${output}")
  list(FILTER folders INCLUDE REGEX "^\\$ORIGIN")
  cmake_path(GET binary PARENT_PATH folder)
  cmake_path(RELATIVE_PATH third_party BASE_DIRECTORY ${folder} OUTPUT_VARIABLE relative)
  list(APPEND folders $ORIGIN/${relative})
  list(REMOVE_DUPLICATES folders)
  list(JOIN folders ":" folders)
  patch(${binary} --force-rpath --set-rpath ${folders})
endforeach()
