# These run on the CPU alone, and change the process that they run in.
weft_add_test(weft-robustness-tests LIBRARIES ${CMAKE_DL_LIBS} SOURCES
  allocation_test.cpp
  cache_test.cpp
  endurance_test.cpp
  host_test.cpp
  limits_test.cpp
)
target_compile_options(weft-robustness-tests PRIVATE -O0)
# The tests have their own of these, which must also be Weft's.
foreach(function rename _Znwm)
  target_link_options(weft-robustness-tests PRIVATE LINKER:--export-dynamic-symbol=${function})
endforeach()

# Freed memory is overwritten, and none is spared the C library's checks.
add_test(NAME Refusals.DoNotDamageTheHeap
  COMMAND weft-robustness-tests --gtest_filter=PastALimit.*/Parentheses:PastALimit.*/Nested*s)
set_tests_properties(Refusals.DoNotDamageTheHeap PROPERTIES
  ENVIRONMENT "MALLOC_PERTURB_=165;GLIBC_TUNABLES=glibc.malloc.tcache_count=0")

# Each is reported as skipped if its library is not installed.
foreach(neighbour pocl rusticl opengl numba)
  foreach(order weft-first weft-last)
    set(test Neighbours.CompileInOneProcess/${neighbour}/${order})
    add_test(NAME ${test} COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/neighbours_test.py
      $<TARGET_FILE:weft-icd> ${neighbour} ${order})
    set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
  endforeach()
endforeach()
