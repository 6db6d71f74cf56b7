#pragma once

#include "checked_launch.h"
#include "launch_plan.h"
#include "tuner.h"

namespace weft::cpu {

inline uint64_t product(const std::array<uint64_t, 3> &size) { return size[0] * size[1] * size[2]; }

/// A launch as `runLaunch` needs it.
struct ReadyLaunch : driver::PreparedLaunch {
  ReadyLaunch(const driver::Launch &launch, const LaunchPlanner &planner);

  std::shared_ptr<Code> code;
  std::shared_ptr<Code> edgeCode; ///< If `code` is only for groups of the full size.
  /// If not null, it runs the groups that start before the two above are ready.
  std::shared_ptr<Code> quickCode;
  bool mixesCode = false; ///< It runs the first half of the groups, however early they are ready.
  /// If not null, a variant that would suit the launch better, once it has been missed enough.
  std::shared_ptr<Code> missedCode;
  Tuner *tuner = nullptr; ///< If not null, it may have better code than `code`.

  const LaunchPlanner &planner;
  std::optional<Size3> localSize; ///< As in `LaunchPlan`.
  std::optional<Size3> askedLocalSize;
  LaunchRange range{}; ///< With the groups for the code that it starts with.
  size_t localArgumentBytes;
  uint64_t context;
  driver::Path path;
  std::unique_ptr<Checks> checks; ///< Only in checked mode.

  bool hasFullCode() const {
    return code->hasSucceeded() && (!edgeCode || edgeCode->hasSucceeded());
  }
  /// `range` with the groups for other code. See `LaunchPlanner::chooseTile`.
  LaunchRange rangeFor(const Variant &variant, const StepShape &step,
                       std::optional<unsigned> team = {}) const;
  /// Whether `version` can run in those groups, and as well as in its own.
  bool suits(const LaunchRange &groups, const Code &version) const;
  /// With that of the edges.
  size_t scratchBytes(const Code &version, const LaunchRange &groups) const;
};

} // namespace weft::cpu
