#pragma once

#include "launch_plan.h"
#include "pool.h"
#include "weft/abi/checked.h"
#include "weft/abi/cpu.h"
#include "weft/driver/driver.h"

namespace weft::cpu {

/// The variant that checked mode runs in place of the plan's. It serves the groups at the edges
/// too.
Variant checkedVariant(const LaunchPlan &plan, const Size3 &globalSize);

/// What a launch of checked code is tested against.
struct Checks {
  Checks(const KernelInfo &kernel, const LoadedCode &code, const driver::Launch &launch)
      : kernel(kernel),
        tables(*static_cast<const checked::Tables *>(code.symbol(checked::tablesSymbol))),
        reachable(launch.reachable), isConfined(launch.path == driver::Path::Confined) {}

  const KernelInfo &kernel;
  const checked::Tables &tables;
  std::vector<driver::Reachable> reachable;
  /// No pointer may leave `reachable`, races do not matter, and a fault is not printed.
  bool isConfined;

  /// `arguments`, with room behind them for a pointer to the `checked::State`.
  static std::vector<std::byte> widen(std::span<const std::byte> arguments);

  /// Runs `groups` as `Pool::run` does, up to the first fault. That is printed and thrown.
  ///
  /// `arguments` is the widened block, and `copyOfThread` returns the one that `groups` has made
  /// for the calling thread.
  Pool::Duration run(Pool &pool, const Task &groups, const LaunchRange &range,
                     std::span<const std::byte> arguments, std::byte *(*copyOfThread)(),
                     Pool::Duration expected) const;
};

} // namespace weft::cpu
