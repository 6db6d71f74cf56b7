# A tree of Weft's parts in which a driver with a target of its own lies beside the CPU's.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
add_library(weft-third-driver MODULE third_driver.cpp)
set_target_properties(weft-third-driver PROPERTIES
  PREFIX "" OUTPUT_NAME third LIBRARY_OUTPUT_DIRECTORY ${tree}/drivers)
target_compile_definitions(weft-third-driver PRIVATE WEFT_CPU_DRIVER="$<TARGET_FILE:weft-driver-cpu>")
target_link_libraries(weft-third-driver PRIVATE weft-headers ${CMAKE_DL_LIBS})

file(MAKE_DIRECTORY ${tree}/drivers)
foreach(part drivers/cpu.so libweft-compiler.so)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/${part} ${tree}/${part} SYMBOLIC)
endforeach()
add_custom_command(OUTPUT ${tree}/libOpenCL.so.1 DEPENDS weft-opencl
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:weft-opencl> ${tree})
add_custom_target(weft-third-tree DEPENDS ${tree}/libOpenCL.so.1 weft-third-driver)

weft_add_test(weft-target-tests AS_ONE SOURCES third_target_test.cpp)
target_compile_options(weft-target-tests PRIVATE -O0)
add_dependencies(weft-target-tests weft-third-tree)
set_tests_properties(weft-target-tests PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${tree};WEFT_DEVICES=third,cpu")
