#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Decides every `llvm.fmuladd` at once, so that scalar and vector code round alike.
struct ResolveContractionPass : llvm::PassInfoMixin<ResolveContractionPass> {
  explicit ResolveContractionPass(bool hasFma) : hasFma_(hasFma) {}
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);

private:
  bool hasFma_;
};

} // namespace weft
