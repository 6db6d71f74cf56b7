find_path(WEFT_LTDL_INCLUDE_DIR ltdl.h REQUIRED)
find_library(WEFT_LTDL ltdl REQUIRED)

add_library(weft-runtime STATIC
  background.cpp
  buffer.cpp
  context.cpp
  device.cpp
  device_addresses.cpp
  event.cpp
  image.cpp
  job_pool.cpp
  kernel.cpp
  launch.cpp
  log.cpp
  nvidia_opencl.cpp
  pending_reads.cpp
  platform.cpp
  plugins.cpp
  printf.cpp
  printf_buffers.cpp
  printf_output.cpp
  program.cpp
  queue.cpp
  reachable.cpp
  scheduler.cpp
  shared_arguments.cpp
  shared_commands.cpp
  shared_memory.cpp
  staging.cpp
  storage.cpp
  timeline.cpp
  transfers.cpp
  variables.cpp
  verification/comparison.cpp
  verification/elements.cpp
  verification/judgement.cpp
  verification/launch_memory.cpp
  verification/outputs.cpp
  verification/reference.cpp
  verification/report.cpp
  verification/run.cpp
  verification/shadow.cpp
  verification/verifier.cpp
)
target_include_directories(weft-runtime PUBLIC ..)
target_include_directories(weft-runtime SYSTEM PRIVATE ${WEFT_LTDL_INCLUDE_DIR})
target_link_libraries(weft-runtime
  PUBLIC weft-headers PRIVATE ${WEFT_LTDL} Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(weft-runtime PRIVATE precompiled.h)
