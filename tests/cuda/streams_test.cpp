// What reaches the card's streams, and when. While they are paused, a call that waited would hang.

#include "stand_in_test.h"

namespace weft::test {
namespace {

class Streams : public StandInTest {
protected:
  void SetUp() override {
    StandInTest::SetUp();
    if (IsSkipped()) return;
    setenv("WEFT_DEVICES", "cuda,cpu", 1);
    increment = gpu().buildKernel(incrementSource);
    buffer = gpu().makeBuffer(counting<int>(64));
    gpu().run(increment, {{64}}, buffer);
  }

  Kernel increment;
  Buffer buffer; ///< Counts from 1.
};

TEST_F(Streams, WaitForEachOtherOnTheCard) {
  const Queue other = gpu().makeQueue();
  const CallCount launches("cuLaunchKernel"), waits("cuStreamWaitEvent");
  standin::pauseStreams(true);
  Event last = launchOver(gpu().queue, increment, buffer);
  for (int i = 0; i < 5; ++i)
    last = launchOver(i % 2 ? gpu().queue : other, increment, buffer, last);
  EXPECT_EQ(launches(), 6U);
  EXPECT_EQ(waits(), 5U);
  EXPECT_NE(statusOf(last), CL_COMPLETE);

  standin::pauseStreams(false);
  check(clWaitForEvents(1, last.address()));
  EXPECT_EQ(gpu().read<int>(buffer), counting(64, 7));
}

TEST_F(Streams, AreSeveralForAnOutOfOrderQueue) {
  const Queue unordered = gpu().makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const std::array others{gpu().makeBuffer(counting<int>(64)), gpu().makeBuffer(counting<int>(64))};
  for (const Buffer &other : others) gpu().run(increment, {{64}}, other);
  const CallCount launches("cuLaunchKernel"), waits("cuStreamWaitEvent");
  standin::pauseStreams(true);
  const Event first = launchOver(unordered, increment, buffer);
  for (const Buffer &other : others) launchOver(unordered, increment, other);
  EXPECT_GE(standin::resources().streams, 1U + 3);
  EXPECT_EQ(waits(), 0U);
  launchOver(unordered, increment, buffer, first);
  EXPECT_EQ(launches(), 4U);
  EXPECT_EQ(waits(), 1U);

  standin::pauseStreams(false);
  check(clFinish(unordered));
  EXPECT_EQ(gpu().read<int>(buffer), counting(64, 3));
}

TEST_F(Streams, GetNothingThatWaitsForAUserEvent) {
  const Event gate(create(clCreateUserEvent, gpu().context));
  const CallCount launches("cuLaunchKernel");
  launchOver(gpu().queue, increment, buffer, gate);
  launchOver(gpu().queue, increment, buffer);
  check(clFlush(gpu().queue));
  linger();
  EXPECT_EQ(launches(), 0U);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(gpu().read<int>(buffer), counting(64, 3));
}

TEST_F(Streams, GetPinnedTransfersAtOnce) {
  const PinnedInts memory(gpu().context, gpu().queue, 64);
  std::iota(memory.values.begin(), memory.values.end(), 500);
  const CallCount uploads("cuMemcpyHtoDAsync"), downloads("cuMemcpyDtoHAsync");
  standin::pauseStreams(true);
  startWrite(gpu().queue, buffer, memory.values);
  launchOver(gpu().queue, increment, buffer);
  startRead(gpu().queue, buffer, memory.values);
  EXPECT_EQ(uploads(), 1U);
  EXPECT_EQ(downloads(), 1U);

  standin::pauseStreams(false);
  check(clFinish(gpu().queue));
  EXPECT_TRUE(std::ranges::equal(memory.values, counting(64, 501)));
}

TEST_F(Streams, GetOtherTransfersAtOnceToo) {
  std::vector<int> memory(64);
  const CallCount downloads("cuMemcpyDtoHAsync");
  standin::pauseStreams(true);
  launchOver(gpu().queue, increment, buffer);
  const Event read = startRead(gpu().queue, buffer, memory);
  EXPECT_EQ(downloads(), 1U);

  standin::pauseStreams(false);
  EXPECT_TRUE(eventually([&] { return statusOf(read) == CL_COMPLETE; }));
  EXPECT_EQ(memory, counting(64, 2));
}

TEST_F(Streams, TakeManyRoundsOfSmallCopiesAndLaunchesWithoutTheHostsHelp) {
  std::vector<int> memory = counting<int>(64);
  const CallCount launches("cuLaunchKernel"), records("cuEventRecord");
  standin::pauseStreams(true);
  for (int round = 0; round < 200; ++round) {
    startWrite(gpu().queue, buffer, memory);
    launchOver(gpu().queue, increment, buffer);
    startRead(gpu().queue, buffer, memory);
  }
  linger();
  EXPECT_EQ(launches(), 200U);
  EXPECT_EQ(records(), 0U);

  standin::pauseStreams(false);
  check(clFinish(gpu().queue));
  EXPECT_EQ(memory, counting(64, 200));
}

TEST_F(Streams, HavePinnedMemoryInAContextWithTheCpuToo) {
  const std::vector<cl_device_id> all = devices();
  const Context mixed(create(clCreateContext, nullptr, all.size(), all.data(), nullptr, nullptr));
  const Queue onCpu(create(clCreateCommandQueueWithProperties, mixed, all.back(), nullptr));
  const uint64_t before = standin::resources().pinnedAllocations;
  const PinnedInts memory(mixed, onCpu, 64);
  EXPECT_EQ(standin::resources().pinnedAllocations, before + 1);
}

TEST_F(Streams, TimeAKernelByTheCardAndNotByTheWaitForIt) {
  const Queue profiled = gpu().makeQueue(CL_QUEUE_PROFILING_ENABLE);
  standin::pauseStreams(true);
  const Event event = launchOver(profiled, increment, buffer);
  linger();
  cl_ulong resumed = 0, waited = 0;
  check(clGetHostTimer(gpu().device, &resumed));
  standin::pauseStreams(false);
  check(clFinish(profiled));
  check(clGetHostTimer(gpu().device, &waited));
  const cl_ulong length =
      timeOf(event, CL_PROFILING_COMMAND_END) - timeOf(event, CL_PROFILING_COMMAND_START);
  EXPECT_GT(length, 0U);
  EXPECT_LE(length, waited - resumed);
}

TEST_F(Streams, CostALaunchNothingNewWhateverItsLocalSize) {
  const standin::Resources before = standin::resources();
  const CallCount loads("cuModuleLoadDataEx");
  for (int i = 0; i < 50; ++i) gpu().run(increment, {{64}, {size_t{1} << i % 7}}, buffer);
  EXPECT_EQ(loads(), 0U);
  EXPECT_EQ(standin::resources().allocations, before.allocations);
}

TEST_F(Streams, AreNotWaitedForByBuffersAndProgramsThatComeAndGo) {
  const uint64_t stalls = standin::stalls();
  Kernel passing = gpu().buildKernel(incrementSource, "-DANOTHER");
  gpu().run(passing, {{64}}, buffer);
  standin::pauseStreams(true);
  launchOver(gpu().queue, increment, buffer);
  passing = Kernel();
  for (int i = 1; i <= 100; ++i) {
    launchOver(gpu().queue, increment, gpu().makeBuffer(counting<int>(i)));
    gpu().allocate(i, CL_MEM_ALLOC_HOST_PTR);
  }
  standin::pauseStreams(false);
  check(clFinish(gpu().queue));
  EXPECT_EQ(standin::stalls(), stalls);
}

TEST_F(Streams, WaitOnTheCardForNewMemoryToBeCleared) {
  const Queue other = gpu().makeQueue();
  const Buffer whole = gpu().allocate(512);
  const std::array halves{subBuffer(whole, 0, 256), subBuffer(whole, 256, 256)};
  standin::pauseStreams(true);
  launchOver(gpu().queue, increment, halves[0]);
  launchOver(other, increment, halves[1]);
  standin::pauseStreams(false);
  check(clFinish(other));
  EXPECT_EQ(gpu().read<int>(whole), std::vector(128, 1));
}

TEST_F(Streams, ClearMemoryOnlyWhenItComesToTheContext) {
  const CallCount clears("cuMemsetD8Async");
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(gpu().read<int>(gpu().allocate(4000)), std::vector(1000, 0));
    EXPECT_EQ(gpu().read<int>(gpu().makeBuffer(counting<int>(500))), counting<int>(500));
  }
  EXPECT_EQ(clears(), 1U);
}

TEST_F(Streams, LeaveNothingBehindThatGrows) {
  for (size_t i = 0; i < 100; ++i) {
    const Session session(gpu().device);
    const Buffer temporary = session.makeBuffer(counting<int>(64 + i));
    session.run(session.buildKernel(incrementSource), {{64}}, temporary);
  }
  EXPECT_TRUE(eventually([] { return standin::resources().modules == 1; }));
  EXPECT_LE(standin::resources().allocations, 1U + 64);
  EXPECT_LE(standin::resources().streams, 8U);
  EXPECT_LE(standin::resources().events, 8U);
}

} // namespace
} // namespace weft::test
