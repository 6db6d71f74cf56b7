#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <vector>

namespace weft::cpu {

/// Judges two versions of a kernel by the times of the work that each was given. One thread at a
/// time may call it.
///
/// Work-items differ, so each version takes alternate stripes of a launch, and the other stripes in
/// the next. A round is two launches, or many stripes of a long one.
class Contest {
public:
  using Duration = std::chrono::duration<double, std::nano>;

  /// Whether the challenger takes a stripe, in a pattern that has no period for the work to match.
  static bool isChallengers(uint64_t stripe, uint64_t launch);

  void add(bool isChallenger, uint64_t items, Duration time);
  void endLaunch();

  /// The challenger's time over the holder's, once it is clear enough.
  std::optional<double> ratio() const { return ratio_; }
  bool challengerWins() const;

private:
  struct Total {
    uint64_t stripes = 0, items = 0;
    Duration time{};
  };

  double ratioOfRound() const;
  void endRound();

  std::array<Total, 2> round_; ///< The holder's, then the challenger's.
  unsigned launches_ = 0;
  std::vector<double> ratios_;
  std::optional<double> ratio_;
};

} // namespace weft::cpu
