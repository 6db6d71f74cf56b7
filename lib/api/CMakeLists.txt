add_library(weft-api OBJECT
  absent.cpp
  buffer.cpp
  command_buffer.cpp
  context.cpp
  device.cpp
  dispatch.cpp
  event.cpp
  image.cpp
  image_arguments.cpp
  image_transfers.cpp
  kernel.cpp
  language_queries.cpp
  launch.cpp
  memory.cpp
  native_kernel.cpp
  platform.cpp
  pointer_arguments.cpp
  program.cpp
  queue.cpp
  sampler.cpp
  shared_memory.cpp
  sub_device.cpp
  sub_groups.cpp
  transfers.cpp
  unified_memory.cpp
  versions.cpp
)
target_link_libraries(weft-api PUBLIC weft-runtime)
target_precompile_headers(weft-api PRIVATE ../runtime/precompiled.h)
# The version scripts decide what is exported.
set_target_properties(weft-api PROPERTIES CXX_VISIBILITY_PRESET default)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  target_compile_definitions(weft-api PRIVATE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

# -Bsymbolic keeps the dispatch table from binding to a loader's functions of the same names, and
# nodelete keeps the code under Weft's threads.
function(weft_add_opencl_library target version_script folder)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE weft-api weft-runtime)
  target_link_options(${target} PRIVATE LINKER:--version-script=${version_script}
    LINKER:-Bsymbolic LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${version_script})
  add_dependencies(${target} weft-driver-cpu weft-driver-cuda)
  weft_install(${target} ${folder})
endfunction()

# libweft.so, for an ICD loader.
weft_add_opencl_library(weft-icd ${CMAKE_CURRENT_SOURCE_DIR}/icd.map ${WEFT_LIB_DIR})
set_target_properties(weft-icd PROPERTIES OUTPUT_NAME weft)

set(vendors etc/OpenCL/vendors)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${vendors}/weft.icd CONTENT "$<TARGET_FILE:weft-icd>\n")
# The prefix is not known until `cmake --install` runs, and may be relative.
install(CODE "
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
  cmake_path(APPEND prefix ${WEFT_LIB_DIR} $<TARGET_FILE_NAME:weft-icd> OUTPUT_VARIABLE library)
  cmake_path(APPEND prefix ${vendors} weft.icd OUTPUT_VARIABLE icd)
  message(STATUS \"Installing: \$ENV{DESTDIR}\${icd}\")
  file(WRITE \"\$ENV{DESTDIR}\${icd}\" \"\${library}\\n\")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${icd}\")")

# libOpenCL.so.1, in place of a loader, with a loader's symbol versions.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS entry_points.def)
set(script "")
set(previous "")
foreach(version 1.0 1.1 1.2 2.0 2.1 2.2 3.0 3.1)
  file(STRINGS entry_points.def names REGEX "^WEFT_ENTRY\\(OPENCL_${version},")
  list(TRANSFORM names REPLACE ".*, (.*)\\)" "\\1")
  if(NOT previous)
    list(APPEND names "local: *")
  endif()
  string(APPEND script "OPENCL_${version} { global: ${names}; } ${previous};\n")
  set(previous OPENCL_${version})
endforeach()
file(CONFIGURE OUTPUT opencl.map CONTENT "${script}")

weft_add_opencl_library(weft-opencl ${CMAKE_CURRENT_BINARY_DIR}/opencl.map ${WEFT_PRIVATE_DIR})
set_target_properties(weft-opencl PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1)
target_include_directories(weft-opencl SYSTEM INTERFACE ${WEFT_OPENCL_INCLUDE_DIR})
add_library(Weft::OpenCL ALIAS weft-opencl)
