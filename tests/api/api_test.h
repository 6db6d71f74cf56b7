#pragma once

#include "support/device_test.h"

#include <array>
#include <chrono>
#include <numeric>
#include <thread>

namespace weft::test {

/// The code that a function such as clCreateBuffer stores. It must return null on failure.
template <class Function, class... Arguments>
cl_int failureOf(Function function, const Arguments &...arguments) {
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(function(arguments..., &status), nullptr);
  return status;
}

/// Otherwise it is 3.0, for want of the SPIR-V helper.
inline bool isOpenCl31() {
  return info<cl_version>(clGetPlatformInfo, platform(), CL_PLATFORM_NUMERIC_VERSION) ==
         CL_MAKE_VERSION(3, 1, 0);
}

/// Polls for long enough that only a hang makes it false.
template <class Condition> bool eventually(Condition condition) {
  using namespace std::chrono_literals;
  for (const auto deadline = std::chrono::steady_clock::now() + 30s; !condition();) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(200us);
  }
  return true;
}

/// Gives work that should not start the chance to.
inline void linger() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

template <class T> std::vector<T> counting(size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline cl_int statusOf(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

inline testing::AssertionResult contains(const std::string &text, const std::string &part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

inline Buffer subBuffer(cl_mem parent, size_t origin, size_t size, cl_mem_flags flags = 0) {
  const cl_buffer_region region{origin, size};
  return Buffer(create(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region));
}

/// Enqueues a fill of the buffer's first `int`.
inline Event store(cl_command_queue queue, cl_mem buffer, int value,
                   const std::vector<cl_event> &after = {}) {
  Event event;
  check(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, after.size(),
                            after.empty() ? nullptr : after.data(), event.out()));
  return event;
}

inline constexpr const char *incrementSource =
    "kernel void increment(global int *n) { n[get_global_id(0)] += 1; }";

} // namespace weft::test
