# A tree of Weft's parts in which the driver that plants miscompiles lies beside the CPU's.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
add_library(weft-faulty-driver MODULE faulty_driver.cpp)
set_target_properties(weft-faulty-driver PROPERTIES
  PREFIX "" OUTPUT_NAME faulty LIBRARY_OUTPUT_DIRECTORY ${tree}/drivers)
target_compile_definitions(weft-faulty-driver PRIVATE
  WEFT_CPU_DRIVER="$<TARGET_FILE:weft-driver-cpu>" WEFT_CUDA_DRIVER="$<TARGET_FILE:weft-driver-cuda>")
target_link_libraries(weft-faulty-driver PRIVATE weft-headers ${CMAKE_DL_LIBS})

file(MAKE_DIRECTORY ${tree}/drivers)
foreach(part drivers/cpu.so libweft-compiler.so)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/${part} ${tree}/${part} SYMBOLIC)
endforeach()
add_custom_command(OUTPUT ${tree}/libOpenCL.so.1 DEPENDS weft-opencl
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:weft-opencl> ${tree})
add_custom_target(weft-faulty-tree DEPENDS ${tree}/libOpenCL.so.1 weft-faulty-driver)

weft_add_test(weft-verification-tests AS_ONE SOURCES allowed_test.cpp faults_test.cpp memory_test.cpp)
target_compile_options(weft-verification-tests PRIVATE -O0)
add_dependencies(weft-verification-tests weft-cuda-stand-in weft-faulty-tree)
set_tests_properties(weft-verification-tests PROPERTIES TIMEOUT 300 ENVIRONMENT
  "LD_LIBRARY_PATH=${tree}:${WEFT_CUDA_STAND_IN_DIR};CUDA_STAND_IN_STRICT=1;WEFT_DEVICES=faulty;WEFT_VERIFY=1")
