#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::ptx {

/// Turns each long `memcpy` and `memset` into a loop over the widest pieces that its alignment
/// allows. The code generator unrolls short ones, but would take these a byte at a time.
///
/// Runs after the optimiser, which knows more about the calls than about the loops.
struct ExpandBlockCopiesPass : llvm::PassInfoMixin<ExpandBlockCopiesPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft::ptx
