weft_add_test(weft-cpu-tests SOURCES affinity_test.cpp contest_test.cpp launch_plan_test.cpp
  machine_test.cpp many_cores_test.cpp pool_test.cpp sub_device_test.cpp LIBRARIES weft-cpu-parts ${WEFT_HWLOC})
