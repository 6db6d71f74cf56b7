#include "cpu/contest.h"

#include <gtest/gtest.h>

#include <functional>

namespace weft::cpu {
namespace {

/// Plays launches until there is a verdict. `work` gives the microseconds of a stripe in the
/// holder.
std::pair<Contest, unsigned> play(uint64_t stripes, double ratio,
                                  const std::function<double(uint64_t, unsigned)> &work) {
  Contest contest;
  unsigned launch = 0;
  for (; !contest.ratio() && launch < 1000; ++launch) {
    for (uint64_t stripe = 0; stripe < stripes; ++stripe) {
      const bool isChallengers = Contest::isChallengers(stripe, launch);
      contest.add(isChallengers, 64,
                  Contest::Duration(1000 * work(stripe, launch) * (isChallengers ? ratio : 1)));
    }
    contest.endLaunch();
  }
  return {contest, launch};
}

TEST(Contest, FindsTheRatioThoughStripesDiffer) {
  for (const uint64_t stripes : {1, 2, 7, 64})
    for (const double ratio : {0.3, 0.9, 1.0, 1.2}) {
      const Contest contest = play(stripes, ratio, [](uint64_t stripe, unsigned) {
                                return stripe % 2 ? 30 : 200;
                              }).first;
      EXPECT_NEAR(contest.ratio().value_or(0), ratio, 0.01) << stripes;
      EXPECT_EQ(contest.challengerWins(), ratio < 1);
    }
}

TEST(Contest, IsNotMisledByLaunchesThatGrow) {
  const auto work = [](uint64_t, unsigned launch) { return 100 << launch % 4; };
  EXPECT_NEAR(play(16, 1.1, work).first.ratio().value_or(0), 1.1, 0.01);
}

TEST(Contest, IsNotMisledByOneStripeThatIsHeldUp) {
  const auto work = [](uint64_t stripe, unsigned launch) { return stripe + launch ? 100 : 50000; };
  EXPECT_FALSE(play(16, 1.1, work).first.challengerWins());
}

TEST(Contest, EndsWithinOneLongLaunch) {
  const auto [contest, launches] = play(1024, 0.5, [](uint64_t, unsigned) { return 1000; });
  EXPECT_TRUE(contest.challengerWins());
  EXPECT_EQ(launches, 1);
}

TEST(Contest, DismissesAHopelessChallengerAtOnce) {
  const auto [contest, launches] = play(2, 8, [](uint64_t, unsigned) { return 5000; });
  EXPECT_FALSE(contest.challengerWins());
  EXPECT_EQ(launches, 1);
}

} // namespace
} // namespace weft::cpu
