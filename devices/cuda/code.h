#pragma once

#include "card.h"
#include "configuration.h"

namespace weft::cuda {

/// What a card's kernels are made with.
struct DeviceResources {
  driver::Host &host;
  Card &card;
  const Configuration &configuration;
};

/// One variant of a kernel, and the job that generates and assembles it into a CUDA module.
class Code final : public Job {
public:
  Code(const DeviceResources &resources, std::shared_ptr<const Module> module,
       const KernelInfo &info, Variant variant, std::string announcement)
      : variant(std::move(variant)), resources_(resources), module_(std::move(module)), info_(info),
        announcement_(std::move(announcement)) {}

  const Variant variant;
  std::atomic<bool> isOffered{false}, hasLargeSharedMemory{false};

  // Once the job has succeeded.
  CUfunction function = nullptr;
  size_t maxThreads = 0, staticSharedBytes = 0, privateBytes = 0, registers = 0;

private:
  struct Unload {
    Card *card;
    void operator()(CUmodule module) const {
      card->disposal.whenIdle(
          [card = card, module] { card->release(call::cuModuleUnload, module); }, 0);
    }
  };

  void work() override;
  CUmodule assemble(const std::string &ptx) const;

  const DeviceResources &resources_;
  std::shared_ptr<const Module> module_;
  const KernelInfo &info_;
  std::string announcement_;
  std::unique_ptr<CodeModule, Unload> loaded_{nullptr, {&resources_.card}};
};

} // namespace weft::cuda
