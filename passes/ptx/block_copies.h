#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::ptx {

/// Turns each long `memcpy` and `memset` into a loop over the widest pieces that its alignment
/// allows. The code generator unrolls short ones, but would take these a byte at a time. The
/// optimiser knows more about the calls than about the loops, so it sees them first.
///
///     memcpy(align 32 %to, align 16 %from, 200)  ->  for (i < 25) to[i] = from[i]  ; as i64
struct ExpandBlockCopiesPass : llvm::PassInfoMixin<ExpandBlockCopiesPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft::ptx
