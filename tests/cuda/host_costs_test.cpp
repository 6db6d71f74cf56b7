// What each pattern of `weft bench --host` asks of CUDA, once it has run before.

#include "bench/host_patterns.h"
#include "stand_in_test.h"

#include <fmt/format.h>

#include <map>

namespace weft::test {
namespace {

struct Cost {
  uint64_t launches = 0, copies = 0, events = 0, waits = 0, allocations = 0, stalls = 0;
  int64_t pinnedBytes = 0;

  bool operator==(const Cost &) const = default;
};

void PrintTo(const Cost &cost, std::ostream *out) { // NOLINT(readability-identifier-naming)
  *out << fmt::format("{} launches, {} copies, {} events, {} waits, {} allocations, {} stalls, "
                      "{} bytes pinned",
                      cost.launches, cost.copies, cost.events, cost.waits, cost.allocations,
                      cost.stalls, cost.pinnedBytes);
}

/// An event or a wait is left out if the card has got far enough.
bool isWithin(const Cost &cost, const Cost &most) {
  return cost.launches == most.launches && cost.copies == most.copies &&
         cost.events <= most.events && cost.waits <= most.waits &&
         cost.allocations <= most.allocations && cost.stalls == 0 &&
         cost.pinnedBytes <= most.pinnedBytes;
}

Cost costSoFar() {
  using standin::calls;
  return {.launches = calls("cuLaunchKernel"),
          .copies = calls("cuMemcpyHtoDAsync") + calls("cuMemcpyDtoHAsync"),
          .events = calls("cuEventRecord"),
          .waits = calls("cuStreamWaitEvent"),
          .allocations = calls("cuMemAllocFromPoolAsync") + calls("cuMemHostAlloc") +
                         calls("cuMemHostRegister"),
          .stalls = standin::stalls(),
          .pinnedBytes = int64_t(standin::resources().pinnedBytes)};
}

template <class Work> Cost costOf(Work work) {
  const Cost before = costSoFar();
  work();
  const Cost after = costSoFar();
  return {after.launches - before.launches,       after.copies - before.copies,
          after.events - before.events,           after.waits - before.waits,
          after.allocations - before.allocations, after.stalls - before.stalls,
          after.pinnedBytes - before.pinnedBytes};
}

using HostCosts = StandInTest;

TEST_F(HostCosts, OfEachPatternAreTheLeastThatItNeeds) {
  using namespace std::string_literals;
  constexpr size_t largest = 1 << 20;
  std::map<std::string, Cost> most = {
      {"launch_finish", {.launches = 1}},
      {"launch_wait", {.launches = 1}},
      {"launch_poll", {.launches = 1}},
      {"launch_read", {.launches = 1, .copies = 1}},
      {"batch", {.launches = 1000}},
      {"batch_events", {.launches = 1000}},
      // Ten times a second, one more event ties the card's clock to the host's.
      {"batch_profiled", {.launches = 1000, .events = 2010, .waits = 10}},
      {"batch_two_queues", {.launches = 200, .events = 199, .waits = 199}},
      {"batch_write", {.launches = 200, .copies = 200}},
      {"batch_read", {.launches = 200, .copies = 200}},
      {"batch_write_read", {.launches = 200, .copies = 400}},
      {"batch_temporaries", {.launches = 10, .events = 10, .waits = 10, .allocations = 10}}};
  // A large copy of ordinary memory goes in pieces, so that the host's part overlaps the card's.
  for (const auto &[size, pieces] : {std::pair{"_4k"s, 1U}, {"_1024k"s, 8U}}) {
    most["write" + size] = most["read" + size] = {.copies = pieces, .events = pieces - 1};
    most["write_pinned" + size] = most["read_pinned" + size] = {.copies = 1};
    most["create" + size] = {.launches = 1};
    // These wait on the card for a copy in another stream, if that has not ended.
    most["map" + size] = {.launches = 1, .copies = 2, .events = 1, .waits = 1};
    most["create_copy" + size] =
        most["create_use" + size] = {.launches = 1, .copies = 1, .events = 1, .waits = 1};
  }

  cl_device_id device = devices().front();
  tools::HostBench bench(**reinterpret_cast<cl_icd_dispatch **>(device), device, largest);
  for (const tools::HostPattern &pattern : tools::hostPatterns(largest)) {
    for (int i = 0; i < 2; ++i) pattern.run(bench);
    EXPECT_PRED2(isWithin, costOf([&] { pattern.run(bench); }), most.at(pattern.key))
        << pattern.key;
  }
}

TEST_F(HostCosts, OfAMapAreThePinningOfItsRangeOnceItRecurs) {
  const Buffer buffer = gpu().makeBuffer(counting<int>(2 << 20));
  const auto map = [&] {
    store(gpu().queue, buffer, 1);
    void *mapped = create(clEnqueueMapBuffer, gpu().queue, buffer, CL_TRUE, CL_MAP_READ, 1 << 20,
                          1 << 19, 0, nullptr, nullptr);
    EXPECT_EQ(*static_cast<int *>(mapped), 1 << 18);
    check(clEnqueueUnmapMemObject(gpu().queue, buffer, mapped, 0, nullptr, nullptr));
  };
  map();
  EXPECT_EQ(standin::calls("cuMemHostRegister"), 0U);
  EXPECT_EQ(costOf(map).pinnedBytes, 1 << 19);
  EXPECT_EQ(costOf(map).pinnedBytes, 0);
}

TEST_F(HostCosts, OfPrintfAreNoneUnlessItPrints) {
  const Kernel kernel = gpu().buildKernel(
      R"(kernel void k(global int *p) { if (++*p % 3 == 0) printf("%d ", *p); })");
  const Buffer buffer = gpu().makeBuffer(std::vector{0});
  testing::internal::CaptureStdout();
  gpu().run(kernel, {{1}}, buffer);
  EXPECT_EQ(costOf([&] { gpu().run(kernel, {{1}}, buffer); }), Cost{.launches = 1});

  std::string expected;
  for (int i = 3; i <= 300; i += 3) expected += std::to_string(i) + ' ';
  standin::pauseStreams(true);
  EXPECT_EQ(costOf([&] {
              for (int i = 2; i < 300; ++i) check(gpu().enqueue(kernel, {{1}}));
            }).pinnedBytes,
            0);
  standin::pauseStreams(false);
  check(clFinish(gpu().queue));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), expected);
}

TEST_F(HostCosts, OfAFirstLaunchAreOneVariant) {
  const Buffer buffer = gpu().makeBuffer(counting<int>(4));
  gpu().run(gpu().buildKernel("kernel void k(global int *a, global int *b) { *a = b[3]; }"),
            {{1}, {1}}, buffer, buffer);
  EXPECT_EQ(standin::calls("cuModuleLoadDataEx"), 1U);
  EXPECT_EQ(gpu().read<int>(buffer).front(), 3);
}

} // namespace
} // namespace weft::test
