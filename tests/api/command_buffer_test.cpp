// cl_khr_command_buffer.

#include "api_test.h"
#include "command_buffer.h"

namespace weft::test {
namespace {

constexpr const char *affineSource = R"(kernel void affine(global int *x, int add) {
  x[get_global_id(0)] = 2 * x[get_global_id(0)] + add;
})";

class CommandBuffers : public DeviceTest {
protected:
  const Buffer x = makeBuffer(std::vector(4, 1));
  CommandBuffer commands{queue};
};
WEFT_ON_EVERY_DEVICE(CommandBuffers);

TEST_P(CommandBuffers, RunInOrderWithTheArgumentsOfTheirRecordingEachTime) {
  const Buffer y = allocate(16);
  {
    const Kernel kernel = buildKernel(affineSource);
    const Buffer between = allocate(16);
    setArguments(kernel, x, 1);
    check(commands.launch(kernel, 4));
    check(commands.copy(x, between, 16));
    check(commands.fill(x, 0, 1));
    setArguments(kernel, between, 100);
    check(commands.launch(kernel, 3));
    check(commands.launch(kernel, 0));
    check(commands.copy(between, y, 16));
    setArguments(kernel, y, -1);
  }
  check(commands.finalise());
  EXPECT_EQ(read<int>(x), std::vector(4, 1)) << "recording runs nothing";
  for (int run = 0; run < 4; ++run) check(commands.enqueue());
  EXPECT_EQ(read<int>(x), (std::vector{0, 31, 31, 31}));
  EXPECT_EQ(read<int>(y), (std::vector{102, 162, 162, 31}));
}

TEST_P(CommandBuffers, SeeWhatTheHostWritesBetweenTheirRuns) {
  const Kernel kernel = buildKernel(affineSource);
  setArguments(kernel, x, 0);
  check(commands.launch(kernel, 4));
  check(commands.finalise());
  for (int run = 0; run < 4; ++run) {
    auto *mapped = static_cast<int *>(
        create(clEnqueueMapBuffer, queue, x, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr));
    *mapped = run;
    check(clEnqueueUnmapMemObject(queue, x, mapped, 0, nullptr, nullptr));
    check(commands.enqueue());
    EXPECT_EQ(read<int>(x).front(), 2 * run);
  }
}

TEST_P(CommandBuffers, AreOneCommandOfAnyQueueOfTheirDevice) {
  check(commands.fill(x, 7, 4));
  commands.after = {commands.last};
  check(commands.record("clCommandBarrierWithWaitListKHR"));
  check(commands.finalise());
  const Queue other = makeQueue(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate(create(clCreateUserEvent, context));
  Event done;
  check(commands.enqueue(other, gate, done.out()));
  check(clFlush(other));
  linger();
  EXPECT_EQ(read<int>(x), std::vector(4, 1));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clWaitForEvents(1, done.address()));
  EXPECT_EQ(read<int>(x), std::vector(4, 7));
  EXPECT_EQ(info<cl_command_type>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE),
            cl_command_type{CL_COMMAND_COMMAND_BUFFER_KHR});
  EXPECT_LE(info<cl_ulong>(clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_START),
            info<cl_ulong>(clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_END));
}

TEST_P(CommandBuffers, PrintAtEachRun) {
  const Kernel kernel = buildKernel(R"(kernel void k(global int *x) { printf("%d ", ++*x); })");
  setArguments(kernel, x);
  check(commands.launch(kernel, 1));
  check(commands.launch(kernel, 1));
  check(commands.finalise());
  testing::internal::CaptureStdout();
  for (int run = 0; run < 3; ++run) EXPECT_EQ(commands.enqueue(), CL_SUCCESS);
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "2 3 4 5 6 7 ");
}

TEST_P(CommandBuffers, FillAndCopySharedMemory) {
  void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 16, 0);
  const int value = 9;
  std::vector<int> result(4);
  check(commands.record("clCommandSVMMemFillKHR", shared, &value, sizeof value, size_t{16}));
  check(commands.record("clCommandSVMMemcpyKHR", result.data(), shared, size_t{12}));
  check(commands.finalise());
  check(commands.enqueue());
  check(clFinish(queue));
  EXPECT_EQ(result, (std::vector{9, 9, 9, 0}));
  clSVMFree(context, shared);
}

TEST_P(CommandBuffers, RefuseMisuseWithACodeAndASentence) {
  const auto expect = [&](cl_int status, cl_int code, const char *sentence) {
    EXPECT_EQ(status, code);
    EXPECT_TRUE(contains(lastMessage(), sentence));
  };
  expect(commands.enqueue(), CL_INVALID_OPERATION, "is not finalised yet");
  expect(commands.copy(x, x, 16), CL_MEM_COPY_OVERLAP, "clCommandCopyBufferKHR: ");
  expect(commands.launch(buildKernel(affineSource), 4), CL_INVALID_KERNEL_ARGS, "has not been set");
  expect(callExtension("clCommandBarrierWithWaitListKHR", commands.handle, queue.get(), nullptr, 0U,
                       nullptr, nullptr, nullptr),
         CL_INVALID_COMMAND_QUEUE, "command_queue must be null");
  commands.after = {1};
  expect(commands.fill(x, 0, 1), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
         "no synchronisation point 1 (CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)");
  commands.after = {};
  check(commands.finalise());
  expect(commands.finalise(), CL_INVALID_OPERATION, "has been finalised");
  expect(commands.fill(x, 0, 1), CL_INVALID_OPERATION, "has been finalised");
  expect(commands.enqueue(Session(device).queue), CL_INVALID_CONTEXT, "another context");
  EXPECT_EQ(callExtension("clFinalizeCommandBufferKHR", queue.get()),
            CL_INVALID_COMMAND_BUFFER_KHR);
  check(commands.enqueue());
  EXPECT_EQ(read<int>(x), std::vector(4, 1)) << "nothing has been recorded";
}

} // namespace
} // namespace weft::test
