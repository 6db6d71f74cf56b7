// The pool on machines that hwloc makes up. These count, as a time would say nothing of such a one.

#include "cpu/pool.h"

#include "api/api_test.h"
#include "cpu/machine.h"

#include <algorithm>
#include <barrier>

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;

/// Two NUMA nodes, whose caches each serve 8 processors.
Units machineOf(unsigned processors) {
  const std::string shape = "pack:2 [numa] l3:" + std::to_string(processors / 16) + " core:8 pu:1";
  setenv("HWLOC_SYNTHETIC", shape.c_str(), 1);
  const Machine machine;
  unsetenv("HWLOC_SYNTHETIC");
  return {machine.allowed, 0, processors};
}

struct EachUnit final : Task {
  explicit EachUnit(std::function<void(uint64_t)> body) : body(std::move(body)) {}
  void run(uint64_t first, uint64_t end) const noexcept override {
    for (; first < end; ++first) body(first);
  }
  std::function<void(uint64_t)> body;
};

class ManyCores : public testing::TestWithParam<unsigned> {
protected:
  const unsigned threads = GetParam();
  Pool pool{machineOf(threads)};

  /// Who ran each unit, if all threads keep the same pace as they would on processors of their own.
  std::vector<std::thread::id> runInStep(uint64_t unitsPerThread) {
    std::vector<std::thread::id> runners(threads * unitsPerThread);
    std::barrier step(threads);
    pool.run(EachUnit([&](uint64_t unit) {
               runners[unit] = std::this_thread::get_id();
               step.arrive_and_wait();
             }),
             runners.size(), 1s);
    return runners;
  }
};
INSTANTIATE_TEST_SUITE_P(, ManyCores, testing::Values(16, 64, 256),
                         testing::PrintToStringParamName());

TEST_P(ManyCores, CallOnlyTheHelpersThatTheWorkPaysFor) {
  for (const auto &[expected, team] : {std::pair(5us, 1U), {20us, 2}, {100us, 4}, {300us, 16}}) {
    EXPECT_EQ(pool.teamFor(expected), team);
    // A task that the system holds up gets more.
    EXPECT_TRUE(test::eventually([&, expected = expected, team = team] {
      const uint64_t before = pool.counts().helpersCalled;
      pool.run(EachUnit([](uint64_t) {}), team == 1 ? 2 : 1024, expected);
      return pool.counts().helpersCalled - before < team;
    }));
  }
  EXPECT_EQ(pool.teamFor(1s), threads);
}

TEST_P(ManyCores, VisitNoShareThatIsFinished) {
  runInStep(8);
  EXPECT_EQ(pool.counts().helpersCalled, threads - 1);
  EXPECT_EQ(pool.counts().sharesVisited, threads);
}

TEST_P(ManyCores, GiveEachUnitToTheSameThreadAgain) { EXPECT_EQ(runInStep(8), runInStep(8)); }

TEST_P(ManyCores, StealFromTheNearestShareFirst) {
  // Each thread is held in its first unit, but for the last of the second cache.
  constexpr uint64_t thief = 15, unitsPerThread = 2;
  std::atomic<unsigned> held = 0;
  std::atomic<bool> isOver = false;
  std::vector<uint64_t> victims;
  pool.run(EachUnit([&](uint64_t unit) {
             const uint64_t share = unit / unitsPerThread;
             if (unit % unitsPerThread == 1) {
               victims.push_back(share);
               if (victims.size() < threads) return;
               isOver = true;
               isOver.notify_all();
             } else if (share == thief) {
               test::eventually([&] { return held == threads - 1; });
             } else {
               ++held;
               isOver.wait(false);
             }
           }),
           threads * unitsPerThread, 1s);
  const auto distance = [&](uint64_t share) {
    return int(share / 8 != thief / 8) + int(2 * share / threads != 2 * thief / threads);
  };
  EXPECT_EQ(victims.size(), threads);
  EXPECT_TRUE(std::ranges::is_sorted(victims, {}, distance));
}

TEST(Seats, HaveAHomeOnlyIfEveryProcessorHasOne) {
  Units units = machineOf(64);
  const std::vector<Seat> seats = assignSeats(units, 0);
  ASSERT_EQ(seats.size(), 64);
  EXPECT_EQ(seats[41].home.value_or(Processors()).count(), 8);
  EXPECT_EQ(seats[41].neighbours, (decltype(Seat::neighbours){{{40, 48}, {32, 64}, {0, 64}}}));
  units.count = 5;
  const std::vector<Seat> few = assignSeats(units, 0);
  EXPECT_EQ(few.size(), 5);
  EXPECT_TRUE(std::ranges::none_of(few, [](const Seat &seat) { return seat.home.has_value(); }));
}

} // namespace
} // namespace weft::cpu
