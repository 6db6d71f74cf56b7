# Unchanged programs on Weft. A test whose client is not installed is reported as skipped, or fails
# if WEFT_TEST_NO_SKIP is set.

# Debian's python3-pyopencl belongs to Debian's interpreter, which may not be the first in PATH.
find_program(WEFT_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has PyOpenCL")

set(cache "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
set(through_loader "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/${WEFT_LIB_DIR}/libweft.so")

# Clients keep binaries, which would hide a change to the compiler.
add_test(NAME clients.EmptyTheCache COMMAND ${CMAKE_COMMAND} -E rm -rf cache)
set_tests_properties(clients.EmptyTheCache PROPERTIES FIXTURES_SETUP empty_cache)

add_test(NAME clients.PyOpenClAgreesWithNumPy
  COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/pyopencl_test.py --verbose)
set_tests_properties(clients.PyOpenClAgreesWithNumPy PROPERTIES SKIP_RETURN_CODE 77)

# FFmpeg is too large to be among the packages that the tests need, so this one may always skip.
add_test(NAME clients.FfmpegFiltersAgreeWithSoftware
  COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/ffmpeg_test.py --verbose)
set_tests_properties(clients.FfmpegFiltersAgreeWithSoftware PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME clients.PiglitPassesASample
  COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/piglit_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(clients.PiglitPassesASample PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME clients.StencilRunsUnderOpenMpi
  COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/mpi_test.py ${PROJECT_BINARY_DIR} --verbose)
set_tests_properties(clients.StencilRunsUnderOpenMpi PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)

foreach(example saxpy reduction)
  add_test(NAME clients.ExampleIsRight/${example} COMMAND ${example})
  set_tests_properties(clients.ExampleIsRight/${example} PROPERTIES
    FAIL_REGULAR_EXPRESSION " on ([^W]|W[^e])") # another platform
endforeach()

get_directory_property(tests TESTS)
list(REMOVE_ITEM tests clients.EmptyTheCache)
set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED empty_cache
  ENVIRONMENT "${cache};${through_loader};WEFT_CACHE_DIR=")
