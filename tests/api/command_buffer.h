#pragma once

#include "support/session.h"

#include <CL/cl_ext.h>

namespace weft::test {

/// Calls a function of cl_khr_command_buffer, whose declarations in Debian 12 are out of date. Each
/// argument must have the very type of its parameter, or be a null pointer.
template <class Result = cl_int, class... Arguments>
Result callExtension(const char *name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(
      clGetExtensionFunctionAddressForPlatform(platform(), name))(arguments...);
}

class CommandBuffer {
public:
  explicit CommandBuffer(cl_command_queue queue) {
    cl_int status = CL_SUCCESS;
    handle = callExtension<cl_command_buffer_khr>("clCreateCommandBufferKHR", 1U, &queue, nullptr,
                                                  &status);
    check(status);
  }
  CommandBuffer(const CommandBuffer &) = delete;
  ~CommandBuffer() { callExtension("clReleaseCommandBufferKHR", handle); }

  /// With the arguments that are particular to the command.
  template <class... Own> cl_int record(const char *name, Own... own) {
    return callExtension(name, handle, nullptr, nullptr, own..., cl_uint(after.size()),
                         after.empty() ? nullptr : after.data(), &last, nullptr);
  }
  cl_int launch(cl_kernel kernel, size_t items) {
    return record("clCommandNDRangeKernelKHR", kernel, 1U, nullptr, &items, nullptr);
  }
  cl_int fill(cl_mem buffer, int value, size_t count) {
    return record("clCommandFillBufferKHR", buffer, &value, sizeof value, size_t{0},
                  count * sizeof value);
  }
  cl_int copy(cl_mem from, cl_mem to, size_t bytes) {
    return record("clCommandCopyBufferKHR", from, to, size_t{0}, size_t{0}, bytes);
  }

  cl_int finalise() const { return callExtension("clFinalizeCommandBufferKHR", handle); }
  cl_int enqueue(cl_command_queue other = nullptr, cl_event awaited = nullptr,
                 cl_event *event = nullptr) const {
    return callExtension("clEnqueueCommandBufferKHR", cl_uint(other != nullptr),
                         other ? &other : nullptr, handle, cl_uint(awaited != nullptr),
                         awaited ? &awaited : nullptr, event);
  }

  cl_command_buffer_khr handle;
  std::vector<cl_sync_point_khr> after; ///< What the commands to come wait for.
  cl_sync_point_khr last = 0;
};

} // namespace weft::test
