#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::ptx {

/// Divides floats no more exactly than the program asks.
///
///     fdiv float %x, %y, !fpmath !{float 2.5}  ->  call float @llvm.nvvm.div.full(%x, %y)
///     fdiv afn float %x, %y                        call float @llvm.nvvm.div.approx.ftz.f(%x, %y)
///
/// OpenCL allows 2.5 ulp, which Clang notes as `!fpmath` and the code generator ignores. `div.full`
/// is within 2 ulp. Other divisions, in the built-in library or correctly rounded by option, stay
/// `div.rn`. Takes only scalars. The optimiser knows more about `fdiv`, so it sees that first.
struct RelaxDivisionPass : llvm::PassInfoMixin<RelaxDivisionPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft::ptx
