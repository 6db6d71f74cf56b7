find_path(WEFT_LTDL_INCLUDE_DIR ltdl.h REQUIRED)
find_library(WEFT_LTDL ltdl REQUIRED)

# Lists the constants of the Khronos headers whose definitions match `value`, for their names.
function(weft_list_constants file value)
  foreach(header cl.h cl_ext.h)
    file(STRINGS ${WEFT_OPENCL_INCLUDE_DIR}/CL/${header} lines REGEX "^#define CL_[A-Za-z0-9_]+ +${value}")
    list(TRANSFORM lines REPLACE "^#define ([^ ]+) +(${value}).*" "{\"\\1\", \\2},\n")
    string(APPEND rows ${lines})
  endforeach()
  file(CONFIGURE OUTPUT ${file} CONTENT "${rows}")
endfunction()
weft_list_constants(enumerants.inc "(-[0-9]+|0x[0-9A-F][0-9A-F][0-9A-F][0-9A-F]+)")
weft_list_constants(flags.inc "\\(1 << [0-9]+\\)")

add_library(weft-runtime STATIC
  background.cpp
  buffer.cpp
  command_buffer.cpp
  constant_names.cpp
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
  statistics.cpp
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
target_include_directories(weft-runtime PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(weft-runtime SYSTEM PRIVATE ${WEFT_LTDL_INCLUDE_DIR})
target_link_libraries(weft-runtime
  PUBLIC weft-headers PRIVATE ${WEFT_LTDL} Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(weft-runtime PRIVATE precompiled.h)
