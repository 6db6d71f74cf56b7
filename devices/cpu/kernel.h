#pragma once

#include "launch_plan.h"
#include "pool.h"
#include "weft/abi/cpu.h"

#include <list>

namespace weft::cpu {

/// A kernel and the variants of its code that launches have needed so far.
class Kernel final : public driver::Kernel {
public:
  static constexpr size_t groupItemLimit = 4096;

  /// One variant, loaded.
  struct Code {
    Variant variant;
    std::unique_ptr<LoadedCode> loaded;
    RunGroups *runGroups = nullptr;
    ScratchBytes *scratchBytes = nullptr;
    const StepShape *step = nullptr;
    /// As in the last launch. The first is taken to be long.
    std::atomic<double> nanosecondsPerItem{1e6};
  };

  Kernel(driver::Host &host, const Module &module, const KernelInfo &info, unsigned threads)
      : host_(host), module_(module), info_(info), planner_(info, threads) {}

  size_t maxGroupItems() const override { return groupItemLimit; }
  Size3 suggestLocalSize(const driver::Launch &launch) const override {
    return planner_.chooseLocalSize(launch.globalSize);
  }
  std::unique_ptr<driver::PreparedLaunch> prepare(const driver::Launch &launch) override;

private:
  Code &codeFor(const Variant &variant);

  driver::Host &host_;
  const Module &module_;
  const KernelInfo &info_;
  std::mutex mutex_;
  LaunchPlanner planner_;
  std::list<Code> codes_;
};

/// Runs a launch that a `Kernel` has prepared, on this thread and the pool's.
void runLaunch(Pool &pool, const driver::PreparedLaunch &launch,
               std::span<const std::byte> arguments, driver::Address printfBuffer);

} // namespace weft::cpu
