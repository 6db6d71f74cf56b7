#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Makes integer division total, so that no kernel can raise SIGFPE.
///
///     %q = udiv i32 %a, %b  ->  %d = select (%b == 0), i32 1, i32 %b
///                               %q = udiv i32 %a, %d
///
/// OpenCL leaves x / 0 and INT_MIN / -1 unspecified but forbids a trap; both divide by 1 instead.
/// Until then, the optimiser would treat a zero divisor as unreachable.
struct SafeDivisionPass : llvm::PassInfoMixin<SafeDivisionPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
