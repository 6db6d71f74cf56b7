# Everything but the entry point, so that tests can link it too.
add_library(weft-cuda-parts STATIC
  card.cpp
  code.cpp
  configuration.cpp
  disposal.cpp
  graph.cpp
  host_memory.cpp
  kernel.cpp
  launch_plan.cpp
  library.cpp
  memory.cpp
  progress.cpp
  setup.cpp
  stream.cpp
  transfers.cpp
)
target_include_directories(weft-cuda-parts INTERFACE ..)
target_link_libraries(weft-cuda-parts PUBLIC weft-headers Threads::Threads ${CMAKE_DL_LIBS})

weft_add_driver(cuda driver.cpp)
target_link_libraries(weft-driver-cuda PRIVATE weft-cuda-parts)
