// Transfers and kernels that are all in flight at once.

#include "helpers.h"

namespace weft::test {
namespace {

class Pipelines : public DeviceTest {
protected:
  static constexpr size_t chunk = 1024, chunks = 12;

  /// Sends `values` through two buffers in turn, with a queue for each of the three stages.
  void incrementInChunks(std::span<int> values) const {
    const Queue uploads = makeQueue(), downloads = makeQueue();
    const std::array buffers{allocate(chunk * 4), allocate(chunk * 4)};
    std::array<Event, 2> emptied;
    for (size_t i = 0; i < chunks; ++i) {
      const std::span part = values.subspan(i * chunk, chunk);
      const Event written = startWrite(uploads, buffers[i % 2], part, emptied[i % 2]);
      const Event computed = launchOver(queue, increment, buffers[i % 2], written);
      emptied[i % 2] = startRead(downloads, buffers[i % 2], part, computed);
    }
    check(clFinish(downloads));
  }

  Kernel increment = buildKernel(incrementSource);
};
WEFT_ON_EVERY_DEVICE(Pipelines);

TEST_P(Pipelines, WorkOnPinnedMemory) {
  const PinnedInts memory(context, queue, chunk * chunks);
  std::iota(memory.values.begin(), memory.values.end(), 0);
  incrementInChunks(memory.values);
  EXPECT_TRUE(std::ranges::equal(memory.values, counting(chunk * chunks, 1)));
}

TEST_P(Pipelines, WorkOnOrdinaryMemory) {
  std::vector<int> memory = counting<int>(chunk * chunks);
  incrementInChunks(memory);
  EXPECT_EQ(memory, counting(chunk * chunks, 1));
}

TEST_P(Pipelines, WriteWhatAnEarlierReadHasBroughtBack) {
  const PinnedInts pinned(context, queue, chunk);
  std::vector<int> ordinary(chunk);
  for (const std::span<int> memory : {pinned.values, std::span(ordinary)}) {
    const Buffer first = makeBuffer(counting<int>(chunk)), second = allocate(chunk * 4);
    launchOver(queue, increment, first);
    startRead(queue, first, memory);
    startWrite(queue, second, memory);
    EXPECT_EQ(read<int>(second), counting(chunk, 1));
  }
}

TEST_P(Pipelines, AreProfiledInOrderOnTheHostsClock) {
  const Queue profiled = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  std::vector<int> memory(chunk);
  const Buffer buffer = makeBuffer(memory);
  cl_ulong before = 0, after = 0;
  check(clGetHostTimer(device, &before));
  std::vector<Event> events;
  for (int round = 0; round < 12; ++round) {
    events.push_back(launchOver(profiled, increment, buffer));
    events.push_back(launchOver(profiled, increment, buffer));
    events.push_back(startRead(profiled, buffer, memory));
    linger();
  }
  check(clFinish(profiled));
  check(clGetHostTimer(device, &after));

  cl_ulong lastEnd = before;
  for (const Event &event : events) {
    const std::array times{before,
                           timeOf(event, CL_PROFILING_COMMAND_QUEUED),
                           timeOf(event, CL_PROFILING_COMMAND_SUBMIT),
                           timeOf(event, CL_PROFILING_COMMAND_START),
                           timeOf(event, CL_PROFILING_COMMAND_END),
                           after};
    EXPECT_TRUE(std::ranges::is_sorted(times)) << testing::PrintToString(times);
    EXPECT_LE(lastEnd, times[3]);
    EXPECT_LT(times[3], times[4]);
    lastEnd = times[4];
  }
}

} // namespace
} // namespace weft::test
