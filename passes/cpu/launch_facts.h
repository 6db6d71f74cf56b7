#pragma once

#include "weft/driver/target.h"

#include <llvm/IR/PassManager.h>

namespace weft {

/// Tells the optimiser what `Variant` knows of the range.
///
///     %n = call @get_local_size(0)  ->  %n = 16
///     %x = call @get_local_id(0)        %x = call range(i64 0, 16) @get_local_id(0)
///
/// Leaves each work-item function called at most once for each dimension, at the entry, with a
/// constant argument and with the range of its result.
struct FoldLaunchFactsPass : llvm::PassInfoMixin<FoldLaunchFactsPass> {
  explicit FoldLaunchFactsPass(const Variant &variant) : variant_(variant) {}
  llvm::PreservedAnalyses run(llvm::Function &kernel, llvm::FunctionAnalysisManager &);

private:
  Variant variant_;
};

} // namespace weft
