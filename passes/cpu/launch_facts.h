#pragma once

#include "weft/kernel_info.h"
#include "weft/target.h"

#include <llvm/IR/PassManager.h>

namespace weft {

/// Makes what the optimiser may assume of a kernel's arguments true for a CPU launch.
///
/// Runs before inlining, as `dropRestrictIfShared` must. Structs passed by value become pointers
/// into the argument block, which nothing may change.
void prepareArguments(llvm::Function &kernel, const KernelInfo &info, const Variant &variant);

/// Tells the optimiser what `Variant` knows of the range.
///
/// Expects a kernel with its calls inlined. Leaves each work-item function called at most once for
/// each dimension, at the entry, with a constant argument and with the range of its result.
struct FoldLaunchFactsPass : llvm::PassInfoMixin<FoldLaunchFactsPass> {
  explicit FoldLaunchFactsPass(const Variant &variant) : variant_(variant) {}
  llvm::PreservedAnalyses run(llvm::Function &kernel, llvm::FunctionAnalysisManager &);

private:
  Variant variant_;
};

} // namespace weft
