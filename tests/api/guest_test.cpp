// Weft in someone else's process: threads, signals, floating-point state, fork and exit.

#include "api/api_test.h"
#include "support/child.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>

#include <cfenv>
#include <csignal>
#include <fstream>

namespace weft::test {
namespace {

class Guest : public DeviceTest {
protected:
  /// Whether a launch large enough for every thread gives the right result.
  static bool increments(const Session &session) {
    const Buffer buffer = session.makeBuffer(counting<int>(1 << 16));
    session.run(session.buildKernel(incrementSource), {{1 << 16}}, buffer);
    return session.read<int>(buffer) == counting(1 << 16, 1);
  }
};
WEFT_ON_EVERY_DEVICE(Guest);

TEST_P(Guest, LetsManyThreadsBuildAndEnqueueAtOnce) {
  const Program shared = buildProgram(incrementSource);
  std::vector<std::jthread> threads;
  threads.reserve(12);
  for (int id = 0; id < 12; ++id)
    threads.emplace_back([&, id] {
      const Queue own = makeQueue();
      cl_command_queue used = id % 2 ? own : queue;
      const Kernel kernel = id % 4 ? makeKernel(shared, "increment") : buildKernel(incrementSource);
      const size_t items = size_t{16} << id;
      const Buffer counters = makeBuffer(std::vector<int>(items));
      setArguments(kernel, counters);
      for (int round = 0; round < 300; ++round) {
        check(
            clEnqueueNDRangeKernel(used, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
        if (round % 7 == 0) check(clFlush(used));
        if (round % 13 == 0) check(clFinish(used));
      }
      check(clFinish(used));
      EXPECT_TRUE(read<int>(counters) == std::vector(items, 300));
    });
}

TEST_P(Guest, KeepsTheHostsAndTheKernelsFloatingPointStatesApart) {
  const Buffer sums = makeBuffer(std::vector(1 << 16, 1.0F));
  std::fenv_t saved;
  std::feholdexcept(&saved);
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO);
  run(buildKernel("kernel void k(global float *x, float tiny, float zero) {"
                  "  x[get_global_id(0)] += 1 / zero > 0 ? tiny : 1; }"),
      {{1 << 16}}, sums, 0x1p-30F, 0.0F);
  const int rounding = std::fegetround(), raised = std::fetestexcept(FE_ALL_EXCEPT);
  std::fesetenv(&saved);
  EXPECT_EQ(rounding, FE_UPWARD);
  EXPECT_EQ(raised, 0);
  EXPECT_TRUE(read<float>(sums) == std::vector(1 << 16, 1.0F));
}

TEST_P(Guest, RunsKernelsForAThreadWithATinyStack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  const auto body = [](void *session) {
    return increments(*static_cast<Session *>(session)) ? session : nullptr;
  };
  pthread_t thread;
  void *result = nullptr;
  ASSERT_EQ(pthread_create(&thread, &attributes, body, static_cast<Session *>(this)), 0);
  pthread_join(thread, &result);
  pthread_attr_destroy(&attributes);
  EXPECT_NE(result, nullptr);
}

TEST_P(Guest, LeavesSignalsToTheApplicationsThreads) {
  ASSERT_TRUE(increments(*this));
  linger(); // Threads name themselves.
  // The main thread's name is also that of threads which other libraries have started.
  std::string inherited;
  std::getline(std::ifstream("/proc/self/status"), inherited);
  int checked = 0;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    if (!std::getline(status, line) || !line.starts_with("Name:\tweft-") || line == inherited)
      continue;
    while (std::getline(status, line) && !line.starts_with("SigBlk:")) continue;
    const uint64_t blocked = std::stoull(line.substr(7), nullptr, 16);
    EXPECT_TRUE(blocked >> (SIGINT - 1) & 1);
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

TEST_P(Guest, KeepsMemoryFlatOverManyLaunches) {
  const Kernel kernel = buildKernel(incrementSource);
  const auto heapAfter = [&](int launches) {
    for (int i = 0; i < launches; ++i) run(kernel, {{64}}, allocate(256));
    return mallinfo2().uordblks;
  };
  const size_t before = heapAfter(100);
  EXPECT_LT(heapAfter(10'000), before + 100'000);
}

class Process : public Guest {
protected:
  void SetUp() override {
    if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
      GTEST_SKIP() << "only the CPU device works in a forked child";
    ASSERT_TRUE(increments(*this));
    linger();
  }
};
WEFT_ON_EVERY_DEVICE(Process);

TEST_P(Process, LetsAForkedChildUseAContextOfItsOwn) {
  EXPECT_EQ(statusOfChild([&] {
              const Session own(device);
              const Event event = store(own.queue, own.allocate(4), 1);
              return eventually([&] { return statusOf(event) == CL_COMPLETE; }) && increments(own);
            }),
            0);
}

TEST_P(Process, ExitsWithWorkRunningAndBlocked) {
  EXPECT_EQ(statusOfChild([&] {
              const auto &own = *new Session(device);
              const Kernel endless =
                  own.buildKernel("kernel void k(global volatile int *n) { while (*n == 0); }");
              const Buffer zero = own.makeBuffer(std::vector{0});
              setArguments(endless, zero);
              Event running;
              check(own.enqueue(endless, {{1024}, {1}}, running.out()));
              store(own.queue, zero, 1, {create(clCreateUserEvent, own.context)});
              return eventually([&] { return statusOf(running) == CL_RUNNING; });
            }),
            0);
}

} // namespace
} // namespace weft::test
