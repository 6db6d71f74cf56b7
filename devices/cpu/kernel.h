#pragma once

#include "code.h"
#include "launch_plan.h"

namespace weft::cpu {

/// A kernel and the variants of its code that launches have needed so far. It decides which are
/// generated when, and which a launch starts with.
class Kernel final : public driver::Kernel {
public:
  static constexpr size_t groupItemLimit = 4096;

  Kernel(driver::Host &host, std::shared_ptr<const Module> module, const KernelInfo &info,
         unsigned threads)
      : host_(host), module_(std::move(module)), info_(info), planner_(info, threads) {}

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

  driver::Host &host_;
  std::shared_ptr<const Module> module_;
  const KernelInfo &info_;
  std::mutex mutex_;
  LaunchPlanner planner_;
  std::vector<std::shared_ptr<Code>> codes_;
};

} // namespace weft::cpu
