#pragma once

#include "launch_plan.h"
#include "tuner.h"

#include <map>

namespace weft::cpu {

/// A kernel and the variants of its code that launches have needed so far. It decides which are
/// generated when, and which a launch starts with.
class Kernel final : public driver::Kernel {
public:
  static constexpr size_t groupItemLimit = 4096;

  Kernel(driver::Host &host, std::shared_ptr<const Module> module, const KernelInfo &info,
         unsigned threads)
      : source_{host, std::move(module), info}, planner_(info, threads) {}

  size_t maxGroupItems() const override { return groupItemLimit; }
  Size3 suggestLocalSize(const driver::Launch &launch) const override {
    return planner_.chooseLocalSize(launch.globalSize);
  }
  std::unique_ptr<driver::PreparedLaunch> prepare(const driver::Launch &launch) override;

private:
  class Prepared;

  /// Each of these needs the lock.
  std::shared_ptr<Code> codeFor(const Variant &variant);
  std::shared_ptr<Code> quickCodeFor(const Variant &variant);
  bool isCached(Code &code);
  bool offer(const std::shared_ptr<Code> &code, Jobs::Urgency urgency);
  void makeDoWithGeneralCode(Prepared &prepared, const driver::Launch &launch);
  void startGenerating(Prepared &prepared, const driver::Launch &launch);

  const KernelSource source_;
  std::mutex mutex_;
  LaunchPlanner planner_;
  std::vector<std::shared_ptr<Code>> codes_;
  std::map<std::shared_ptr<Code>, Tuner> tuners_;
};

} // namespace weft::cpu
