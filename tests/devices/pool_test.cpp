#include "cpu/pool.h"

#include "api/api_test.h"
#include "cpu/machine.h"
#include "weft/support/error.h"

#include <algorithm>
#include <fstream>

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;
using test::eventually;

constexpr Pool::Duration brief = 0s, lengthy = 1s;
constexpr unsigned threads = 4;

/// Its threads never end, so neither may it.
Pool &pool() {
  static const Units units{Machine().allowed, 0, threads};
  return perProcess<Pool>(units);
}

struct EachUnit : Task {
  explicit EachUnit(std::function<void(uint64_t)> body) : body(std::move(body)) {}
  virtual ~EachUnit() = default;
  void run(uint64_t first, uint64_t end) const noexcept override {
    for (; first < end; ++first) body(first);
  }
  std::function<void(uint64_t)> body;
};

bool runsEachUnitOnce(uint64_t count, Pool::Duration expected) {
  std::vector<int> runs(count);
  pool().run(EachUnit([&](uint64_t unit) { ++runs.at(unit); }), count, expected);
  return runs == std::vector(count, 1);
}

/// Whether all of the pool's threads are in a task at one time.
bool gathersEveryThread(Pool::Duration expected) {
  std::atomic<unsigned> arrived = 0, met = 0;
  pool().run(EachUnit([&](uint64_t) {
               ++arrived;
               met += eventually([&] { return arrived == threads; });
             }),
             threads, expected);
  return met == threads;
}

TEST(Pool, RunsEachUnitOnce) {
  for (const uint64_t count : {1, 2, 3, 4, 5, 63, 1000, 100'003})
    for (const Pool::Duration expected : {brief, lengthy})
      EXPECT_TRUE(runsEachUnitOnce(count, expected)) << count;
}

TEST(Pool, ServesMoreOwnersAtOnceThanItHasBoards) {
  std::vector<std::jthread> owners(12);
  for (std::jthread &owner : owners)
    owner = std::jthread([] {
      for (uint64_t round = 1; round < 500; ++round)
        EXPECT_TRUE(runsEachUnitOnce(round, round % 2 ? brief : lengthy));
    });
}

TEST(Pool, GivesEveryThreadToALongTaskThoughItWasExpectedToBeShort) {
  for (const Pool::Duration expected : {lengthy, brief, brief, lengthy}) {
    EXPECT_TRUE(gathersEveryThread(expected));
    EXPECT_TRUE(gathersEveryThread(brief)) << "while the helpers spin";
    test::linger();
  }
}

TEST(Pool, LetsUnitsMeetAfterOneThatEndsAtOnce) {
  for (int round = 0; round < 5; ++round) {
    std::atomic<unsigned> arrived = 0, met = 0;
    pool().run(EachUnit([&](uint64_t unit) {
                 if (unit == 0) return;
                 ++arrived;
                 met += eventually([&] { return arrived == threads - 1; });
               }),
               threads, brief);
    ASSERT_EQ(met, threads - 1);
  }
}

TEST(Pool, LetsOthersFinishTheShareOfAThreadThatIsHeldUp) {
  std::atomic<uint64_t> done = 0;
  bool overtaken = false;
  pool().run(EachUnit([&](uint64_t unit) {
               if (unit == 0) overtaken = eventually([&] { return done > 950; });
               ++done;
             }),
             1000, lengthy);
  EXPECT_TRUE(overtaken);
}

TEST(Pool, DoesWithoutHelpersThatCannotEnter) {
  struct OwnerOnly : EachUnit {
    using EachUnit::EachUnit;
    void enter() const override {
      if (std::this_thread::get_id() != owner) throw Error(CL_OUT_OF_RESOURCES, "no memory");
    }
    std::thread::id owner = std::this_thread::get_id();
  };
  std::vector<std::thread::id> runners(20);
  pool().run(OwnerOnly([&](uint64_t unit) {
               std::this_thread::sleep_for(1ms);
               runners[unit] = std::this_thread::get_id();
             }),
             runners.size(), lengthy);
  EXPECT_EQ(runners, std::vector(20, std::this_thread::get_id()));
}

TEST(Pool, SleepsWhenIdle) {
  ASSERT_TRUE(runsEachUnitOnce(1000, lengthy) && runsEachUnitOnce(10, brief));
  // Each helper's state and its counts of context switches.
  const auto activity = [] {
    std::string all;
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::ifstream status(task.path() / "status");
      std::string line;
      if (std::getline(status, line) && line.ends_with("weft-cpu"))
        while (std::getline(status, line))
          if (line.starts_with("State") || line.find("ctxt") != std::string::npos) all += line;
    }
    return all;
  };
  EXPECT_TRUE(eventually([&] {
    const std::string before = activity();
    test::linger();
    return !before.empty() && before.find("running") == std::string::npos && before == activity();
  }));
}

} // namespace
} // namespace weft::cpu
