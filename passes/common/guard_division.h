#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Makes integer division total, so that no kernel can raise SIGFPE.
///
/// OpenCL leaves x / 0 and INT_MIN / -1 unspecified but forbids a trap; both divide by 1 instead.
/// Runs before any optimisation, which would treat a zero divisor as unreachable.
struct GuardDivisionPass : llvm::PassInfoMixin<GuardDivisionPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
