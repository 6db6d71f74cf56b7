find_path(WEFT_HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(WEFT_HWLOC hwloc REQUIRED)

# Everything but the entry point, so that tests can link it too.
add_library(weft-cpu-parts STATIC
  allocation.cpp
  checked_launch.cpp
  code.cpp
  configuration.cpp
  contest.cpp
  faults.cpp
  kernel.cpp
  launch_plan.cpp
  machine.cpp
  mappings.cpp
  pool.cpp
  processors.cpp
  ready_launch.cpp
  running.cpp
  seating.cpp
  tasks.cpp
  transfers.cpp
  tuner.cpp
)
target_include_directories(weft-cpu-parts INTERFACE ..)
target_include_directories(weft-cpu-parts SYSTEM PRIVATE ${WEFT_HWLOC_INCLUDE_DIR})
target_link_libraries(weft-cpu-parts PUBLIC weft-headers Threads::Threads PRIVATE ${WEFT_HWLOC})

weft_add_driver(cpu driver.cpp)
target_link_libraries(weft-driver-cpu PRIVATE weft-cpu-parts)
