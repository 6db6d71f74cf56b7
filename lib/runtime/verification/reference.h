#pragma once

#include "runtime/device.h"

#include <map>

namespace weft::verification {

/// One kernel on the scalar path.
struct ReferenceKernel {
  driver::Kernel &kernel;
  KernelEffects effects;
  size_t subGroupSize;
  std::atomic<unsigned> differingLaunches{0};
};

/// What a program's kernels on one device are compared with. It is made ready at the first launch.
class ReferenceProgram {
public:
  ReferenceProgram(const Device &device, std::shared_ptr<const Module> module,
                   std::shared_ptr<driver::Executable> executable)
      : device_(device), module_(std::move(module)), executable_(std::move(executable)) {}

  /// Throws the reason if there is none.
  ReferenceKernel &kernel(const KernelInfo &info);

private:
  void buildForCpu();

  const Device &device_;
  bool isBuiltForCpu_ = false;
  std::mutex mutex_;
  /// The device's own, until those for the CPU take their place.
  std::shared_ptr<const Module> module_;
  std::shared_ptr<driver::Executable> executable_;
  std::map<std::string, ReferenceKernel> kernels_;
  std::map<std::string, Error> refusals_;
};

} // namespace weft::verification
