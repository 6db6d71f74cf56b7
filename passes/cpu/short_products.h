#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Hides from the code generator that a vector of 64-bit integers is a product of 16-bit ones.
///
/// For x86, LLVM 22 computes `(short)((long)a * b >> n)` with `pmulhw` and a further shift, which
/// loses the sign if `n` is over 16. It may know more about the factors or the users than the IR
/// shows, so either sign of the pattern is enough here. Runs last.
struct GuardShortProductsPass : llvm::PassInfoMixin<GuardShortProductsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft
