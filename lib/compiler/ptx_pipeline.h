#pragma once

#include "ptx_target.h"
#include "weft/compiler.h"

namespace weft {

std::vector<Stage> ptxStages();

/// Turns one kernel of a `spir64` module into PTX, or into IR if `lastStage` names an earlier one.
std::string runPtxPipeline(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                           const PtxTarget &target, std::string_view lastStage);

} // namespace weft
