#pragma once

#include "launch_plan.h"

#include <deque>
#include <list>

namespace weft::cuda {

/// What a card's kernels are made with.
struct DeviceResources {
  driver::Host &host;
  Card &card;
  const Configuration &configuration;
};

/// A kernel and the variants of its code that have been needed so far, each a CUDA module.
class Kernel final : public driver::Kernel {
public:
  Kernel(const DeviceResources &resources, const Module &module, const KernelInfo &info)
      : resources_(resources), module_(module), info_(info) {}

  const KernelInfo &info() const { return info_; }
  /// What the registers of the commonest variant allow. Other variants are made to fit.
  size_t maxGroupItems() const override;
  Size3 suggestLocalSize(const driver::Launch &launch) const override {
    return chooseLocalSize(launch.globalSize, true, resources_.configuration.properties);
  }
  std::unique_ptr<driver::PreparedLaunch> prepare(const driver::Launch &launch) override;

private:
  struct Unload {
    Card *card;
    void operator()(CUmodule module) const { card->release(call::cuModuleUnload, module); }
  };
  struct Code {
    Variant variant;
    std::unique_ptr<CodeModule, Unload> module;
    CUfunction function = nullptr;
    size_t maxThreads = 0, staticSharedBytes = 0;
    bool hasLargeSharedMemory = false;
  };

  Code &codeFor(const Variant &variant) const;
  /// Fixes the size of the blocks if the kernel requires it, or if the code could not run them.
  Code &codeForBlocks(Variant variant, const Size3 &threads) const;
  CUmodule assemble(const std::string &ptx) const;
  void allowSharedMemory(Code &code, size_t dynamicBytes) const;

  const DeviceResources &resources_;
  const Module &module_;
  const KernelInfo &info_;
  mutable std::mutex mutex_;
  mutable std::list<Code> codes_;
};

class Executable final : public driver::Executable {
public:
  Executable(const DeviceResources &resources, std::shared_ptr<const Module> module);

  Kernel &kernel(size_t index) override { return kernels_[index]; }

private:
  std::shared_ptr<const Module> module_;
  std::deque<Kernel> kernels_;
};

/// Queues a launch that a `Kernel` has prepared. The card's context must be current.
void queueLaunch(CUstream stream, const driver::PreparedLaunch &launch,
                 std::span<const std::byte> arguments, driver::Address printfBuffer);

} // namespace weft::cuda
