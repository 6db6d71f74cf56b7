# Installs what a program needs to link Weft's own libOpenCL, and the examples.

# The Khronos headers go in a folder of Weft's, where they cannot clash with the system's.
install(DIRECTORY ${WEFT_OPENCL_INCLUDE_DIR}/CL DESTINATION include/weft)
install(FILES include/weft/queries.h DESTINATION include/weft)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(WeftConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_package_config_file(cmake/WeftConfig.cmake.in WeftConfig.cmake
  INSTALL_DESTINATION ${WEFT_LIB_DIR}/cmake/Weft NO_SET_AND_CHECK_MACRO)
configure_file(cmake/weft.pc.in weft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/WeftConfig.cmake ${PROJECT_BINARY_DIR}/WeftConfigVersion.cmake
  DESTINATION ${WEFT_LIB_DIR}/cmake/Weft)
install(FILES ${PROJECT_BINARY_DIR}/weft.pc DESTINATION ${WEFT_LIB_DIR}/pkgconfig)

install(DIRECTORY examples DESTINATION share/weft)
foreach(example saxpy reduction)
  weft_set_install_rpath(${example} ${WEFT_PRIVATE_DIR}/examples ${WEFT_PRIVATE_DIR})
  install(TARGETS ${example} DESTINATION ${WEFT_PRIVATE_DIR}/examples)
endforeach()
