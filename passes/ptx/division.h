#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::ptx {

/// Divides floats no more exactly than the program asks.
///
/// OpenCL allows 2.5 ulp, which Clang notes as `!fpmath` and the code generator ignores. Such a
/// division becomes `div.full` (2 ulp), and one under relaxed maths `div.approx.ftz`. The others,
/// in the built-in library or under -cl-fp32-correctly-rounded-divide-sqrt, stay `div.rn`.
///
/// Expects scalars. Runs after the optimiser, which knows more about `fdiv` than about these.
struct RelaxDivisionPass : llvm::PassInfoMixin<RelaxDivisionPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft::ptx
