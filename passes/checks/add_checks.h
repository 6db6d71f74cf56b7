#pragma once

#include "weft/kernel_info.h"

#include <llvm/IR/PassManager.h>

/// Checked mode: code that finds its own faults. `weft/checked_abi.h` has the driver's side.
namespace weft {

/// Gives a kernel the `checked::State` as a last argument, and returns its new description.
KernelInfo addCheckArgument(llvm::Module &module, const KernelInfo &kernel);

/// Tests the bounds and alignment of each access in the object that its pointer was made from,
/// watches local memory for races, and has each work-item say which barrier it has reached.
///
/// Expects a kernel from `addCheckArgument` and `inlineVerbatim`, which nothing has optimised.
/// Leaves the tests as the calls of `check_builder.h`, and the module with its `checked::Tables`.
/// Within a region, the work-item with local id 0 must then start first.
void addChecks(llvm::Function &kernel, const KernelInfo &info,
               llvm::FunctionAnalysisManager &analyses);

/// Turns those calls into branches and calls of the driver's hooks, once each is of one work-item.
struct LowerChecksPass : llvm::PassInfoMixin<LowerChecksPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
