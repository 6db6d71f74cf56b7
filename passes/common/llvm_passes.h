#pragma once

#include <llvm/IR/PassManager.h>

/// The selections of LLVM's own passes that run between Weft's.
namespace weft {

/// Moves each function's variables into registers, and unless `isQuick` removes plain redundancy.
void tidyBeforeInlining(llvm::Module &module, bool isQuick, llvm::ModuleAnalysisManager &analyses);
/// Inlines the `alwaysinline` functions.
void inlineMarked(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);
void removeUnused(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

/// Optimises the code of one work-item, with its vectors whole or split into scalars. It leaves out
/// jump threading, unswitching and PRE, which tangle the control flow that is to be vectorised.
llvm::FunctionPassManager kernelSimplification(bool keepVectors);
/// Moves the arrays that no longer have a variable index into registers.
llvm::FunctionPassManager arrayPromotion();
/// Removes what one of Weft's passes left redundant, and nothing that needs alias analysis.
llvm::FunctionPassManager tidying();
/// Optimises the work-item loops, briefly: what is in them has been optimised already.
llvm::FunctionPassManager loopSimplification();
/// Looks for vectors inside a single work-item, for regions that run one at a time.
llvm::FunctionPassManager innerVectorisation();

} // namespace weft
