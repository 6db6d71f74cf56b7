#include "runtime/verification/reference.h"

#include "runtime/platform.h"
#include "runtime/plugins.h"
#include "weft/support/floating_point.h"

namespace weft::verification {

void ReferenceProgram::buildForCpu() {
  const Device *cpu = Platform::instance().referenceDevice();
  if (!cpu) throw Error(CL_DEVICE_NOT_FOUND, "Weft has no driver for the CPU");
  const BuildResult built = compiler().build(*module_, "", cpu->properties().target);
  if (!built.module)
    throw Error(built.status, "it does not build for the CPU: {}",
                built.log.substr(0, built.log.find('\n')));
  executable_ = cpu->driver().load(built.module);
  module_ = built.module;
  isBuiltForCpu_ = true;
}

ReferenceKernel &ReferenceProgram::kernel(const KernelInfo &info) {
  const std::lock_guard lock(mutex_);
  if (const auto known = kernels_.find(info.name); known != kernels_.end()) return known->second;
  if (const auto refusal = refusals_.find(info.name); refusal != refusals_.end())
    throw refusal->second;

  const DefaultFloatingPoint floatingPoint;
  const bool acrossDevices = !device_.properties().sharesHostMemory;
  if (acrossDevices && !isBuiltForCpu_) buildForCpu();
  const auto all = module_->kernels();
  const auto own = std::ranges::find(all, info.name, &KernelInfo::name);
  try {
    return kernels_
        .try_emplace(info.name, executable_->kernel(own - all.begin()),
                     module_->effects(*own, acrossDevices), own->subGroupSize)
        .first->second;
  } catch (const Error &error) {
    refusals_.emplace(info.name, error);
    throw;
  }
}

} // namespace weft::verification
