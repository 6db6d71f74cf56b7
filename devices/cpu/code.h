#pragma once

#include "weft/abi/cpu.h"
#include "weft/driver/driver.h"

namespace weft::cpu {

/// What the code of one kernel is made from.
struct KernelSource {
  driver::Host &host;
  std::shared_ptr<const Module> module;
  const KernelInfo &info;
};

/// One variant of a kernel, and the job that generates and loads it. That may outlive the kernel.
class Code final : public Job {
public:
  Code(KernelSource source, Variant variant, std::string announcement)
      : variant(std::move(variant)), source_(std::move(source)),
        announcement_(std::move(announcement)) {}

  const Variant variant;

  // Once the job has succeeded.
  std::unique_ptr<LoadedCode> loaded;
  RunGroups *runGroups = nullptr;
  ScratchBytes *scratchBytes = nullptr;
  const StepShape *step = nullptr;
  std::chrono::nanoseconds generationTime{};
  /// As in the last launch. The first is taken to be long.
  std::atomic<double> nanosecondsPerItem{1e6};

  // Under the kernel's lock.
  std::optional<Jobs::Urgency> offered;
  std::optional<bool> isCached;
  bool hasFailedBefore = false;
  bool isMissed = false; ///< Launches have made do with a more general variant.

private:
  void work() override;

  KernelSource source_;
  std::string announcement_;
};

} // namespace weft::cpu
