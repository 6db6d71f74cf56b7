// Very large and very long work.

#include "robustness.h"

#include <malloc.h>

namespace weft::test {
namespace {

using Endurance = CpuTest;

/// What a leak would make grow.
struct Footprint {
  static size_t mappings() {
    std::ifstream maps("/proc/self/maps");
    return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  }
  static size_t entriesIn(const char *folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }

  /// On a busy machine more runners start, up to their limit, with a stack and a heap each.
  void expectNoGrowth() const {
    if (isSanitized) return; // LeakSanitizer has the last word.
    const Footprint now;
    const size_t perThread = 16 << 10; // an arena's header, and the blocks that malloc holds back
    EXPECT_LT(now.heap + perThread * threads, heap + perThread * now.threads + (128 << 10));
    EXPECT_LT(now.resident, resident + (8 << 20));
    EXPECT_LE(now.threads, threads + 16 + std::thread::hardware_concurrency());
    EXPECT_LT(now.mapped + 4 * threads, mapped + 4 * now.threads + 20);
    EXPECT_EQ(now.open, open);
  }

  size_t heap = mallinfo2().uordblks, resident = processBytes("VmRSS");
  size_t mapped = mappings(), open = entriesIn("/proc/self/fd");
  size_t threads = entriesIn("/proc/self/task");
};

/// Every tenth program is new to the cache. With WEFT_CACHE_SIZE=0, all are compiled.
TEST_F(Endurance, KeepsMemoryFlatOver2000BuildRunAndReleaseCycles) {
  const auto cycles = [&](int first, int end) {
    for (int i = first; i < end; ++i) ASSERT_TRUE(adds(Session(device), i / 10));
  };
  cycles(0, 50);
  const Footprint before;
  cycles(50, isSanitized ? 100 : 2050);
  before.expectNoGrowth();
}

TEST_F(Endurance, KeepsMemoryFlatOverAMillionLaunches) {
  const Kernel kernel = buildKernel(incrementSource);
  const Buffer counters = makeBuffer(std::vector(64, 0));
  setArguments(kernel, counters);
  const auto launch = [&](int count) {
    for (int i = 1; i <= count; ++i) {
      Event event;
      check(enqueue(kernel, {{64}}, i % 2 ? event.out() : nullptr));
      if (i % 1000 == 0) check(clFinish(queue));
    }
  };
  const int count = isSanitized ? 10'000 : 1'000'000;
  launch(2000);
  const Footprint before;
  launch(count);
  before.expectNoGrowth();
  EXPECT_EQ(read<int>(counters), std::vector(64, 2000 + count));
}

TEST_F(Endurance, RunsMoreThan2ToThe32WorkItems) {
  const auto kernelWith = [&](const std::string &id) {
    return buildKernel("kernel void k(global ulong *out) { ulong id = " + id +
                       "; if (id << 36 == 5UL << 36) out[id >> 28] += id; }");
  };
  std::vector<cl_ulong> expected;
  for (cl_ulong i = 0; i <= 16; ++i) expected.push_back((i << 28) + 5);
  const size_t row = size_t{1} << 16;
  const std::pair<std::string, Range> cases[] = {
      {"get_global_id(0)", {{row * row + 256}}},
      {"get_group_id(1) * get_global_size(0) + get_global_id(0)", {{row, row + 1}, {1024, 1}}}};
  for (const auto &[id, range] : cases) {
    const Buffer out = makeBuffer(std::vector<cl_ulong>(expected.size()));
    run(kernelWith(id), range, out);
    EXPECT_EQ(read<cl_ulong>(out), expected) << id;
  }
}

/// Only the pages that are touched take memory.
TEST_F(Endurance, ReachesOffsetsPast2ToThe32InABuffer) {
  constexpr size_t far = (size_t{1} << 32) + 4096;
  if (info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) < far + 4096)
    GTEST_SKIP() << "this machine has too little memory for a buffer of 4 GB";
  const Buffer large = allocate(far + 4096);
  const std::vector values = counting<int>(64);
  const int zero = 0;
  check(clEnqueueFillBuffer(queue, large, &zero, 4, 4096, 256, 0, nullptr, nullptr));
  check(clEnqueueWriteBuffer(queue, large, CL_TRUE, far, 256, values.data(), 0, nullptr, nullptr));
  run(buildKernel(incrementSource), {{64}, {}, {far / sizeof(int)}}, large);
  check(clEnqueueCopyBuffer(queue, large, large, far, far + 1024, 256, 0, nullptr, nullptr));
  EXPECT_EQ(read<int>(subBuffer(large, far + 1024, 256)), counting(64, 1));
  EXPECT_EQ(read<int>(subBuffer(large, 4096, 256)), std::vector(64, 0));
}

TEST_F(Endurance, GivesEachOf256WorkItemsAMegabyteWithAndWithoutABarrier) {
  for (const std::string between : {"", "barrier(CLK_LOCAL_MEM_FENCE);"}) {
    const Buffer out = allocate(512 * sizeof(int));
    run(buildKernel("kernel void k(global int *out, int step) {"
                    "  int own[1 << 18], id = get_global_id(0), sum = 0;"
                    "  for (int i = (1 << 18) - 1; i >= 0; i -= step) own[i] = id;" +
                    between +
                    "  for (int i = (1 << 18) - 1; i >= 0; i -= step) sum += own[i];"
                    "  out[id] = sum / 16; }"),
        {{512}, {256}}, out, 1 << 14);
    EXPECT_EQ(read<int>(out), counting<int>(512)) << between;
  }
}

TEST_F(Endurance, PrintsMoreTextThanItKeeps) {
  if (isSanitized) GTEST_SKIP() << "the sanitizer keeps freed memory";
  const Kernel kernel = buildKernel(R"(kernel void k() { printf("%65535d\n", 1); })");
  inNewProcess([&] {
    const auto path = scratchFolder() / "printed";
    ASSERT_TRUE(std::freopen(path.c_str(), "w", stdout));
    run(kernel, {{1}});
    const size_t before = processBytes("VmHWM");
    run(kernel, {{1023}});
    EXPECT_LT(processBytes("VmHWM"), before + (16 << 20));
    EXPECT_EQ(std::filesystem::file_size(path), size_t{64} << 20);
  });
}

TEST_F(Endurance, PrintsMoreRecordsThanItKeeps) {
  if (isSanitized) GTEST_SKIP() << "the sanitizer keeps freed memory";
  const Kernel kernel =
      buildKernel(R"(kernel void k() { printf("%s\n", ")" + std::string(1023, '.') + "\"); }");
  inNewProcess([&] {
    const auto path = scratchFolder() / "printed";
    ASSERT_TRUE(std::freopen(path.c_str(), "w", stdout));
    run(kernel, {{1 << 10}});
    const size_t before = processBytes("VmHWM");
    run(kernel, {{63 << 10}});
    EXPECT_LT(processBytes("VmHWM"), before + (16 << 20));
    EXPECT_EQ(std::filesystem::file_size(path), size_t{64} << 20);
  });
}

TEST_F(Endurance, CallsBackEachOf200000ChainedCommandsThatFail) {
  const int length = 200'000;
  const Queue other = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Buffer word = makeBuffer(std::vector{0}), spared = makeBuffer(std::vector{0});
  const Event gate(create(clCreateUserEvent, context));
  std::atomic<int> failures = 0;
  const auto count = [](cl_event, cl_int status, void *counter) {
    *static_cast<std::atomic<int> *>(counter) += status < 0;
  };
  Event last = store(queue, word, 1, {gate});
  for (int i = 0; i < length; ++i) {
    last = store(i % 3 ? queue : other, word, 1, {last});
    check(clSetEventCallback(last, CL_COMPLETE, count, &failures));
  }
  store(queue, spared, 7);
  check(clSetUserEventStatus(gate, -1));
  EXPECT_TRUE(eventually([&] { return failures == length; }));
  const Event later = store(other, word, 1, {last});
  EXPECT_EQ(clWaitForEvents(1, later.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(read<int>(word), std::vector{0});
  EXPECT_EQ(read<int>(spared), std::vector{7});
}

} // namespace
} // namespace weft::test
