#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// On a target without mask registers, carries masks between blocks as vectors of 32-bit lanes.
///
/// The code generator would otherwise pack each into the narrowest vector that holds it, and
/// unpack it again at every use. Runs after InstCombine, which would undo it, and leaves the
/// narrow masks dead.
struct WidenMasksPass : llvm::PassInfoMixin<WidenMasksPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft
