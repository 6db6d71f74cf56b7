#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Hides from the code generator that a vector of 64-bit integers is a product of 16-bit ones.
///
///     %s = ashr %product, 20  ->  %s = ashr (call @llvm.arithmetic.fence(%product)), 20
///
/// For x86, LLVM 22 computes `(short)((long)a * b >> n)` with `pmulhw` and a further shift, which
/// loses the sign if `n` is over 16. It may know more about the factors or the users than the IR
/// shows, so short factors or a short result is enough to match.
struct HideShortProductsPass : llvm::PassInfoMixin<HideShortProductsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft
