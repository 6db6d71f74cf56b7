#pragma once

#include "api/api_test.h"

#include <algorithm>
#include <span>

namespace weft::test {

/// Enqueues a kernel whose only argument is `buffer`, with a work-item for each `int` in it.
inline Event launchOver(cl_command_queue queue, cl_kernel kernel, const Buffer &buffer,
                        cl_event after = nullptr) {
  const size_t items = info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(int);
  setArguments(kernel, buffer);
  Event event;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, after ? 1 : 0,
                               after ? &after : nullptr, event.out()));
  return event;
}

/// Host memory that suits transfers, got in the usual way: by mapping a buffer.
struct PinnedInts {
  PinnedInts(cl_context context, cl_command_queue queue, size_t count)
      : buffer(
            create(clCreateBuffer, context, CL_MEM_ALLOC_HOST_PTR, count * sizeof(int), nullptr)),
        values(static_cast<int *>(create(clEnqueueMapBuffer, queue, buffer, CL_TRUE,
                                         CL_MAP_READ | CL_MAP_WRITE, 0, count * sizeof(int), 0,
                                         nullptr, nullptr)),
               count) {}

  Buffer buffer;
  std::span<int> values;
};

inline Event startWrite(cl_command_queue queue, cl_mem buffer, std::span<const int> from,
                        cl_event after = nullptr) {
  Event event;
  check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, from.size_bytes(), from.data(),
                             after ? 1 : 0, after ? &after : nullptr, event.out()));
  return event;
}

inline Event startRead(cl_command_queue queue, cl_mem buffer, std::span<int> to,
                       cl_event after = nullptr) {
  Event event;
  check(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, to.size_bytes(), to.data(), after ? 1 : 0,
                            after ? &after : nullptr, event.out()));
  return event;
}

inline cl_ulong timeOf(cl_event event, cl_profiling_info moment) {
  return info<cl_ulong>(clGetEventProfilingInfo, event, moment);
}

} // namespace weft::test
