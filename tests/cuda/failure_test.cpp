// Failures that the stand-in injects, and real faults in kernels.

#include "stand_in_test.h"
#include "weft/queries.h"

namespace weft::test {
namespace {

using Failures = StandInTest;

TEST_F(Failures, ToStartCudaLeaveTheCpu) {
  setenv("WEFT_DEVICES", "", 1);
  standin::failCall("cuInit", 1, cuda::CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
  EXPECT_EQ(devices().size(), 1U);
  EXPECT_TRUE(contains(info<std::string>(clGetPlatformInfo, platform(), platformNotesQuery),
                       "no cuda device: cuInit failed with CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"));
}

TEST_F(Failures, OfOneCardLeaveTheOthers) {
  setCards("sm_90,sm_90");
  standin::failCall("cuDeviceGetName", 1, cuda::CUDA_ERROR_UNKNOWN);
  EXPECT_EQ(devices().size(), 1U);
  EXPECT_TRUE(contains(info<std::string>(clGetPlatformInfo, platform(), platformNotesQuery),
                       "card 0 is left out: cuDeviceGetName failed with CUDA_ERROR_UNKNOWN"));
}

TEST_F(Failures, ToGetABusyCardLastOnlyWhileItIsBusy) {
  cl_device_id device = devices().front();
  const Context context(create(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
  standin::failCall("cuDevicePrimaryCtxRetain", 1, cuda::CUDA_ERROR_DEVICE_UNAVAILABLE);
  EXPECT_EQ(failureOf(clCreateCommandQueueWithProperties, context, device, nullptr),
            CL_OUT_OF_RESOURCES);
  EXPECT_EQ(gpu().read<int>(gpu().makeBuffer(counting<int>(4))), counting<int>(4));
}

TEST_F(Failures, ToLoadAKernelNameIt) {
  const Kernel kernel = gpu().buildKernel(incrementSource);
  const Buffer buffer = gpu().makeBuffer(counting<int>(4));
  setArguments(kernel, buffer);
  standin::failCall("cuModuleLoadDataEx", 1, cuda::CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  EXPECT_EQ(gpu().enqueue(kernel, {{4}}), CL_SUCCESS);
  EXPECT_EQ(clFinish(gpu().queue), CL_OUT_OF_RESOURCES);
  EXPECT_TRUE(contains(gpu().messages(), "kernel 'increment': cuModuleLoadDataEx failed with "
                                         "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"));
  gpu().run(kernel, {{4}}, buffer);
  EXPECT_EQ(gpu().read<int>(buffer), (std::vector{1, 2, 3, 4}));
}

TEST_F(Failures, ToAssembleInlinePtxFailTheBuildWithTheCardsLog) {
  const Program program = gpu().makeProgram(R"(kernel void k() { asm volatile("frobnicate;"); })");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_TRUE(contains(gpu().buildLog(program), "kernel 'k'"));
  EXPECT_TRUE(contains(gpu().buildLog(program), "frobnicate"));
  EXPECT_EQ(standin::takeViolations().size(), 1U);
}

TEST_F(Failures, OfALaunchCancelWhatWaitsForItAndNothingElse) {
  const Kernel kernel = gpu().buildKernel(incrementSource);
  const Buffer buffer = gpu().makeBuffer(counting<int>(4));
  const Queue other = gpu().makeQueue();
  standin::failCall("cuLaunchKernel", 1, cuda::CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  const Event failed = launchOver(gpu().queue, kernel, buffer);
  const Event cancelled = launchOver(other, kernel, buffer, failed);
  const Event later = launchOver(gpu().queue, kernel, buffer);
  EXPECT_EQ(clFinish(gpu().queue), CL_OUT_OF_RESOURCES);
  check(clFinish(other));
  EXPECT_EQ(statusOf(failed), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(statusOf(cancelled), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(statusOf(later), CL_COMPLETE);
  EXPECT_TRUE(contains(gpu().messages(),
                       "increment: cuLaunchKernel failed with CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"));
  EXPECT_EQ(gpu().read<int>(buffer), counting(4, 1));
}

TEST_F(Failures, InAKernelStickToItsCardAlone) {
  setCards("sm_90,sm_90");
  setenv("WEFT_DEVICES", "cuda,cpu", 1);
  const Kernel kernel = gpu().buildKernel(incrementSource);
  const Buffer buffer = gpu().makeBuffer(counting<int>(4));
  standin::pauseStreams(true);
  standin::failKernel(1, cuda::CUDA_ERROR_LAUNCH_FAILED);
  const Event faulted = launchOver(gpu().queue, kernel, buffer);
  const Event behind = launchOver(gpu().queue, kernel, buffer);
  standin::pauseStreams(false);
  EXPECT_EQ(clFinish(gpu().queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(statusOf(faulted), CL_OUT_OF_RESOURCES);
  EXPECT_LT(statusOf(behind), 0);

  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(gpu().queue, buffer, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_OUT_OF_RESOURCES);
  for (const size_t index : {1, 2}) {
    const Session healthy(devices().at(index));
    const Buffer theirs = healthy.makeBuffer(counting<int>(4));
    healthy.run(healthy.buildKernel(incrementSource), {{4}}, theirs);
    EXPECT_EQ(healthy.read<int>(theirs), counting(4, 1));
  }
}

TEST_F(Failures, ThroughAWildPointerAreNamed) {
  const Kernel kernel = gpu().buildKernel("kernel void wild(global int *n) { n[1L << 40] = 1; }");
  const Event event = launchOver(gpu().queue, kernel, gpu().allocate(4));
  EXPECT_EQ(clWaitForEvents(1, event.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_TRUE(contains(gpu().messages(), "wild: "));
  EXPECT_TRUE(contains(gpu().messages(), "CUDA_ERROR_ILLEGAL_ADDRESS"));
  EXPECT_EQ(standin::takeViolations().size(), 1U);
}

TEST_F(Failures, OfAWaitDoNotEndACommandWhileTheCardStillUsesItsMemory) {
  const Buffer buffer = gpu().makeBuffer(counting<int>(4));
  const PinnedInts memory(gpu().context, gpu().queue, 4);
  gpu().read<int>(buffer);
  standin::pauseStreams(true);
  standin::failCall("cuStreamQuery", 1, cuda::CUDA_ERROR_UNKNOWN);
  const std::jthread card([] {
    linger();
    standin::pauseStreams(false);
  });
  startRead(gpu().queue, buffer, memory.values);
  EXPECT_EQ(clFinish(gpu().queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(memory.values.back(), 3) << "the copy has not ended";
}

/// Makes most of the calls that the driver has, and throws if any command fails.
void work(const Session &session, int size) {
  const Queue profiled = session.makeQueue(CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = session.buildKernel(incrementSource);
  const Buffer first = session.makeBuffer(counting<int>(size)), second = session.allocate(size * 4);
  const PinnedInts memory(session.context, session.queue, size);
  const std::array<size_t, 3> origin{}, box{4, 2, 1};
  std::vector<int> column(2);
  const struct Drain {
    ~Drain() {
      for (cl_command_queue queue : queues) clFinish(queue);
    }
    std::array<cl_command_queue, 2> queues;
  } drain{{profiled, session.queue}};

  const Event launched = launchOver(profiled, kernel, first);
  check(clEnqueueCopyBuffer(session.queue, first, second, 0, 0, size * 4, 1, launched.address(),
                            nullptr));
  store(session.queue, second, 0x01020304);
  startRead(session.queue, second, memory.values);
  check(clEnqueueReadBufferRect(session.queue, second, CL_TRUE, origin.data(), origin.data(),
                                box.data(), 8, 0, 0, 0, column.data(), 0, nullptr, nullptr));
  check(clFinish(profiled));
  EXPECT_EQ(column, (std::vector{0x01020304, 3}));
  EXPECT_EQ(memory.values.back(), size);
}

TEST_F(Failures, OfAnyCallAreReportedAndLeaveTheCardUsable) {
  int size = 8; // Each run has buffers of a new size, and so allocates.
  for (const char *function :
       {"cuStreamCreate", "cuEventCreate", "cuCtxPushCurrent", "cuThreadExchangeStreamCaptureMode",
        "cuMemAllocFromPoolAsync", "cuMemHostAlloc", "cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync",
        "cuMemcpyDtoDAsync", "cuMemcpy2DAsync", "cuMemsetD32Async", "cuModuleLoadDataEx",
        "cuModuleGetFunction", "cuFuncGetAttribute", "cuLaunchKernel", "cuStreamWaitEvent",
        "cuEventRecord", "cuEventQuery", "cuEventElapsedTime"}) {
    SCOPED_TRACE(function);
    const Session &session = gpu();
    // The release of the last run's objects, on another thread, may meet the failure instead.
    EXPECT_TRUE(eventually([&] {
      standin::failCall(function, 1, cuda::CUDA_ERROR_UNKNOWN);
      try {
        work(session, ++size);
        return false;
      } catch (const std::runtime_error &) {
        return true;
      }
    }));
    EXPECT_TRUE(
        contains(session.messages(), function + std::string(" failed with CUDA_ERROR_UNKNOWN")));
    standin::cancelFailures();
    if (function != std::string_view("cuStreamCreate")) work(session, ++size);
  }
}

} // namespace
} // namespace weft::test
