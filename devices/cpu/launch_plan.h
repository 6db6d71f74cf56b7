#pragma once

#include "weft/abi/cpu.h"
#include "weft/driver/driver.h"

/// The choices that decide how fast a launch runs, and how much code is generated for it.
namespace weft::cpu {

struct LaunchPlan {
  /// None for a kernel that cannot see its groups, which runs in tiles instead.
  std::optional<Size3> localSize;
  Variant variant;
};

/// The variant for the smaller groups at the edges of a range, if `plan` leaves any that its own
/// cannot run.
std::optional<Variant> edgeVariant(const LaunchPlan &plan, const Size3 &globalSize);

/// `variant`, without what it knows of the numbers that divide the range.
Variant forAnyRange(Variant variant);

/// Whether quick code would give the kernel's results bit for bit, and no debugger looks at it.
bool hasQuickCode(const KernelInfo &kernel);
/// Whether its full code is expected to take so long that quick code is worth making at once.
bool buildsSlowly(const KernelInfo &kernel);

/// Consecutive groups that are all at an edge of the range, or all of the full size.
struct GroupRun {
  uint64_t end;
  bool atEdge;
};
GroupRun runFrom(uint64_t firstGroup, const LaunchRange &range);

/// Plans the launches of one kernel. One thread at a time may call it.
class LaunchPlanner {
public:
  LaunchPlanner(const KernelInfo &kernel, unsigned threads) : kernel_(kernel), threads_(threads) {}

  LaunchPlan plan(const driver::Launch &launch);

  /// Whether the launch seems short enough to gain by starting in quick code, and nobody times it.
  bool mayTakeQuickCode(const driver::Launch &launch) const;
  /// The same for the code of `forAnyRange`.
  bool mayTakeGeneralCode(const driver::Launch &launch) const;

  /// Long rows, whether or not they divide the range, for the code that `variant` gave.
  Size3 chooseTile(const driver::Launch &launch, const Variant &variant,
                   const StepShape &step) const;

  /// For a kernel that sees its groups, which must then divide the range.
  Size3 chooseLocalSize(const Size3 &globalSize) const;

private:
  LaunchPlan planReference(const driver::Launch &launch) const;
  bool hasManyLoneItems(const driver::Launch &launch) const;

  const KernelInfo &kernel_;
  unsigned threads_;
  /// What code has been specialised on.
  std::vector<Size3> localSizes_;
  std::vector<uint64_t> unitIncrements_;
};

} // namespace weft::cpu
