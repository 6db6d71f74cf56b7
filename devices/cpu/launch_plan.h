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

/// The bits of an argument that `isInteger`, from the block of a launch.
uint64_t integerArgument(const ArgumentInfo &argument, std::span<const std::byte> block);

/// Whether every version of its code gives the same bits, and no debugger looks at it.
bool mayChangeCode(const KernelInfo &kernel);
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

  /// Long rows, whether or not they divide the range, for the code that `variant` gave. `team`
  /// is the number of threads that are expected to run it, if that is known.
  Size3 chooseTile(const Size3 &globalSize, const std::optional<Size3> &localSize,
                   const Variant &variant, const StepShape &step,
                   std::optional<unsigned> team = {}) const;

  /// For a kernel that sees its groups, which must then divide the range.
  Size3 chooseLocalSize(const Size3 &globalSize) const;

private:
  LaunchPlan planReference(const driver::Launch &launch) const;
  bool hasLoneItems(const driver::Launch &launch) const;
  Variant::ArgumentValues unitIncrements(const driver::Launch &launch) const;
  uint64_t largestInteger(const driver::Launch &launch) const;

  const KernelInfo &kernel_;
  unsigned threads_;
  /// What code has been specialised on.
  std::vector<Size3> localSizes_;
  std::vector<Variant::ArgumentValues> unitIncrements_;
};

} // namespace weft::cpu
