#pragma once

#include "cpu_target.h"
#include "weft/compiler.h"

namespace weft {

std::vector<Stage> cpuStages();

/// In place of a last stage, asks for the text of `Module::explain`.
inline constexpr std::string_view explanationStage = "explanation";

/// Turns one kernel of a `spir64` module into an object file, or into text after `lastStage` if
/// that is not empty.
std::string runCpuPipeline(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                           const CpuTarget &target, std::string_view lastStage);

} // namespace weft
