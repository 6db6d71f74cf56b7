#pragma once

#include <llvm/IR/PassManager.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::ptx {

/// As `weft::inlineInto`, and leaves struct arguments where they are.
void inlineInto(llvm::Function &kernel, llvm::ModuleAnalysisManager &analyses);

/// LLVM's -O3, with the passes and the alias analysis that the target adds to it.
void optimise(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace weft::ptx
