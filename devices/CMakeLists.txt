# Makes the target weft-driver-NAME, which is installed as lib/weft/drivers/NAME.so.
function(weft_add_driver name)
  set(target weft-driver-${name})
  set(exports ${PROJECT_SOURCE_DIR}/devices/exports.map)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  # Unlike RUNPATH, RPATH also finds what a driver's libraries need in turn.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  weft_install(${target} ${WEFT_PRIVATE_DIR}/drivers)
endfunction()

add_subdirectory(cpu)
add_subdirectory(cuda)
