#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Turns each `llvm.fmuladd` into `llvm.fma` or `fmul` and `fadd`, so all copies round alike.
struct ResolveContractionPass : llvm::PassInfoMixin<ResolveContractionPass> {
  explicit ResolveContractionPass(bool hasFma, bool hasHalfFma = false)
      : hasFma_(hasFma), hasHalfFma_(hasHalfFma) {}
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);

private:
  bool hasFma_, hasHalfFma_;
};

} // namespace weft
