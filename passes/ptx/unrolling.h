#pragma once

#include <llvm/Transforms/Scalar/LoopPassManager.h>

namespace weft::ptx {

/// Asks LLVM to unroll a loop fully if that gives it constant indices into private or local arrays.
///
/// A private array that is indexed at run time lives in device memory, and otherwise in registers.
/// Local accesses at constant distances become vector ones. Both are worth far more code than
/// LLVM's own limit allows. A loop with an unrolling pragma is left alone.
struct RequestUnrollingPass : llvm::PassInfoMixin<RequestUnrollingPass> {
  llvm::PreservedAnalyses run(llvm::Loop &loop, llvm::LoopAnalysisManager &,
                              llvm::LoopStandardAnalysisResults &analyses, llvm::LPMUpdater &);
};

} // namespace weft::ptx
