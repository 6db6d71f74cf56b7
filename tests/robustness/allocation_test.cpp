// Makes each allocation of an application's calls fail in turn.

#include "robustness.h"

#include <cstring>

namespace {

/// Allocations are numbered from 0 while `last` is set. Those from `first` to `last` fail.
std::atomic<long> made = 0, first = 0, last = -1;
/// Whether those of other threads count: the compiler's, and those that run commands.
std::atomic<bool> onAllThreads = false;
thread_local bool isTestThread = false;

} // namespace

[[gnu::visibility("default")]] void *operator new(size_t bytes) {
  if (last >= 0 && (onAllThreads || isTestThread))
    if (const long number = made++; number >= first && number <= last) throw std::bad_alloc();
  if (void *block = std::malloc(bytes ? bytes : 1)) return block;
  throw std::bad_alloc();
}
[[gnu::visibility("default")]] void operator delete(void *block) noexcept { std::free(block); }
[[gnu::visibility("default")]] void operator delete(void *block, size_t) noexcept {
  std::free(block);
}

/// LLVM loses memory when an allocation fails, and the compiler library allocates in this way.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer's name
extern "C" const char *__lsan_default_suppressions() { return "leak:std::nothrow_t"; }

namespace weft::test {
namespace {

/// Goes from a new context to a result, and returns the first code that is not CL_SUCCESS. It
/// allocates nothing itself. `isFreed` is set while no context of its own is left.
cl_int application(cl_device_id device, const char *source, std::atomic<bool> &isFreed) {
  cl_int code = CL_SUCCESS;
  const auto fails = [&](cl_int status) { return (code = status) != CL_SUCCESS; };
  const Context context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
  if (code) return code;
  const auto noteFreed = [](cl_context, void *flag) {
    *static_cast<std::atomic<bool> *>(flag) = true;
  };
  if (fails(clSetContextDestructorCallback(context, noteFreed, &isFreed))) return code;
  isFreed = false;

  const Queue queue(clCreateCommandQueueWithProperties(context, device, nullptr, &code));
  if (code) return code;
  const Program program(clCreateProgramWithSource(context, 1, &source, nullptr, &code));
  if (code) return code;
  if (fails(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr))) {
    cl_build_status status = CL_BUILD_IN_PROGRESS;
    last = -1;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                          nullptr);
    EXPECT_NE(status, CL_BUILD_IN_PROGRESS);
    return code;
  }
  const Kernel kernel(clCreateKernel(program, "increment", &code));
  if (code) return code;
  int value = 40;
  const Buffer buffer(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, &value, &code));
  if (code) return code;
  const Event gate(clCreateUserEvent(context, &code));
  if (code) return code;

  const size_t one = 1;
  Event launched;
  if (fails(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.address())) ||
      fails(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 1, gate.address(),
                                   launched.out())) ||
      fails(clSetEventCallback(
          launched, CL_COMPLETE, [](cl_event, cl_int, void *) {}, nullptr)) ||
      fails(
          clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr)) ||
      fails(clSetUserEventStatus(gate, CL_COMPLETE)))
    return code;
  auto *mapped = static_cast<int *>(clEnqueueMapBuffer(
      queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr, &code));
  if (code) return code;
  value = *mapped;
  if (fails(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr))) return code;
  return value == 42 ? clFinish(queue) : CL_INVALID_VALUE;
}

/// Runs the application with failures from allocation `number` on. Returns whether it got so far.
bool survives(long number, long failures, const std::string &source) {
  static std::atomic<bool> isFreed = true;
  cl_device_id device = cpu();
  isTestThread = true;
  made = 0, first = number, last = number + failures - 1;
  const cl_int code = application(device, source.c_str(), isFreed);
  last = -1;
  const bool hasFailed = made > number;
  EXPECT_TRUE(code == CL_SUCCESS ||
              (hasFailed && (code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES ||
                             code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)))
      << "code " << code << " after allocation " << number;
  EXPECT_TRUE(eventually([] { return isFreed.load(); })) << "after allocation " << number;
  return hasFailed && !testing::Test::HasFailure();
}

constexpr long never = 1L << 40;

TEST(Allocations, OfTheRuntimeMayEachFailOnceOrForGood) {
  ASSERT_FALSE(survives(never, 1, incrementSource));
  onAllThreads = false;
  for (const long failures : {1L, never}) {
    long number = 0;
    while (survives(number, failures, incrementSource)) ++number;
    EXPECT_GT(number, 50);
  }
}

TEST(Allocations, OfTheCompilerMayFail) {
  if (isSanitized) GTEST_SKIP() << "an abandoned build loses its memory";
  int serial = 0; // Each build is new to the cache.
  const auto source = [&] {
    return "kernel void increment(global int *n) { *n += 1; if (*n < 0) *n = " +
           std::to_string(++serial) + "; }";
  };
  ASSERT_FALSE(survives(never, 1, source()));
  onAllThreads = true;
  long number = 0;
  while (survives(number, 1, source())) number += 1 + std::min(number / 8, 250L);
  EXPECT_GT(number, 1000);
}

} // namespace
} // namespace weft::test
