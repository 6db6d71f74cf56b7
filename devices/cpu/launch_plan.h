#pragma once

#include "weft/driver.h"

/// The choices that decide how fast a launch runs, and how much code is generated for it.
namespace weft::cpu {

struct LaunchPlan {
  Size3 localSize; ///< The size of the groups that really run.
  Variant variant;
};

/// Plans the launches of one kernel. One thread at a time may call it.
class LaunchPlanner {
public:
  LaunchPlanner(const KernelInfo &kernel, unsigned threads) : kernel_(kernel), threads_(threads) {}

  LaunchPlan plan(const driver::Launch &launch);

private:
  Size3 chooseTile(const driver::Launch &launch) const;
  Size3 chooseLocalSize(const Size3 &globalSize) const;
  bool specialiseOn(const Size3 &localSize);

  const KernelInfo &kernel_;
  unsigned threads_;
  std::vector<Size3> specialised_;
};

} // namespace weft::cpu
