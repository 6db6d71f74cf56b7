#include "contest.h"

#include <algorithm>
#include <bit>

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;

/// A challenger must be faster by more than the noise.
constexpr double winningRatio = 0.95;
/// The median of so many rounds decides, or of two if both are clear by the factor.
constexpr size_t rounds = 5;
constexpr double clearFactor = 1.3;
/// A challenger that is so much slower loses at once, as it may be costly to wait.
constexpr double hopelessRatio = 3;
constexpr auto shortestRound = 1ms, longRound = 10ms;
constexpr uint64_t manyStripes = 32;

} // namespace

bool Contest::isChallengers(uint64_t stripe, uint64_t launch) {
  return (std::popcount(stripe) + launch) % 2;
}

void Contest::add(bool isChallenger, uint64_t items, Duration time) {
  if (ratio_) return;
  Total &total = round_[isChallenger];
  ++total.stripes;
  total.items += items;
  total.time += time;
  const auto &[holder, challenger] = round_;
  if (holder.time > shortestRound && challenger.time > longRound && ratioOfRound() > hopelessRatio)
    ratio_ = ratioOfRound();
  else if (std::min(holder.stripes, challenger.stripes) >= manyStripes && holder.time > longRound)
    endRound();
}

void Contest::endLaunch() {
  const auto &[holder, challenger] = round_;
  if (!ratio_ && ++launches_ % 2 == 0 && holder.items && challenger.items &&
      holder.time + challenger.time > shortestRound)
    endRound();
}

bool Contest::challengerWins() const { return ratio_ && *ratio_ < winningRatio; }

double Contest::ratioOfRound() const {
  const auto pace = [](const Total &total) {
    return total.time / static_cast<double>(total.items);
  };
  return pace(round_[1]) / pace(round_[0]);
}

void Contest::endRound() {
  ratios_.push_back(ratioOfRound());
  round_ = {};
  launches_ = 0;
  std::ranges::sort(ratios_);
  const bool isClear =
      ratios_.size() > 1 && (ratios_.front() > clearFactor || ratios_.back() < 1 / clearFactor);
  if (isClear || ratios_.size() == rounds) ratio_ = ratios_[ratios_.size() / 2];
}

} // namespace weft::cpu
