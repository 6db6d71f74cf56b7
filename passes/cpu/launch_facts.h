#pragma once

#include "weft/target.h"

#include <llvm/IR/PassManager.h>

namespace weft {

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
