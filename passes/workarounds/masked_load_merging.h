#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// InstCombine, for code that may have masked loads.
///
/// LLVM 22's InstCombine merges a masked load into the select that uses it, and so moves it past
/// any stores between them. It leaves alone a load with a second use, which each has while it runs.
struct CombinePass : llvm::PassInfoMixin<CombinePass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft
