#pragma once

#include "code.h"
#include "launch_plan.h"

#include <deque>

namespace weft::cuda {

/// A kernel and the variants of its code that have been needed so far, each a CUDA module.
class Kernel final : public driver::Kernel {
public:
  Kernel(const DeviceResources &resources, std::shared_ptr<const Module> module,
         const KernelInfo &info)
      : resources_(resources), module_(std::move(module)), info_(info) {}

  const KernelInfo &info() const { return info_; }
  /// What the registers of the first variant allow. Other variants are made to fit.
  size_t maxGroupItems() const override;
  size_t boundOnGroupItems() const override {
    return resources_.configuration.properties.maxGroupItems;
  }
  Size3 suggestLocalSize(const driver::Launch &launch) const override {
    return chooseLocalSize(launch.globalSize, true, resources_.configuration.properties);
  }
  std::unique_ptr<driver::PreparedLaunch> prepare(const driver::Launch &launch) override;
  /// Only the card can judge inline PTX or count registers, so such a kernel is assembled in the
  /// build. Returns its part of the log.
  std::string check() const;

private:
  class Prepared;

  size_t promisedThreads() const;
  void checkPrivateMemory(size_t bytes, size_t limit) const;
  /// The first of these only finds or adds it, and the second generates it too.
  std::shared_ptr<Code> entryFor(const Variant &variant) const;
  Code &codeFor(const Variant &variant) const;
  Variant withFewOverlapPatterns(Variant variant) const;
  /// Fixes the size of the blocks if the kernel requires it, or if the code could not run them.
  Code &codeForBlocks(Variant variant, const Size3 &threads) const;
  bool isSureToRun(const Prepared &launch) const;
  void allowSharedMemory(Code &code, size_t dynamicBytes) const;

  const DeviceResources &resources_;
  std::shared_ptr<const Module> module_;
  const KernelInfo &info_;
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<Code>> codes_;
};

class Executable final : public driver::Executable {
public:
  Executable(const DeviceResources &resources, const std::shared_ptr<const Module> &module);

  Kernel &kernel(size_t index) override { return kernels_[index]; }
  std::string check() override;

private:
  std::deque<Kernel> kernels_;
};

/// Gives the stream for a call that is about to be made. If the work is timed, its time starts
/// then.
using OpenStream = std::function<CUstream()>;

/// Queues a launch that a `Kernel` has prepared. The card's context must be current.
void queueLaunch(const OpenStream &stream, const driver::PreparedLaunch &launch,
                 std::span<const std::byte> arguments, driver::Address printfBuffer);

} // namespace weft::cuda
