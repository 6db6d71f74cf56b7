#pragma once

#include "cpu_target.h"
#include "weft/compiler.h"

namespace weft {

std::vector<Stage> cpuStages();

/// Turns one kernel of a `spir64` module into an object file, or into text after `lastStage` if
/// that is not empty.
std::string runCpuPipeline(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                           const CpuTarget &target, std::string_view lastStage);

} // namespace weft
