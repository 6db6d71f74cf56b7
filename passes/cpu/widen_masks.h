#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// On a target without mask registers, carries masks between blocks as vectors of 32-bit lanes.
///
///     %m = phi <8 x i1> ...     ->  %m = phi <8 x i32> ...
///     %k = and <8 x i1> %m, %c      %k = and <8 x i32> %m, (sext %c)
///
/// The code generator would otherwise pack each into the narrowest vector that holds it, and unpack
/// it again at every use. The narrow masks are left dead, as InstCombine would undo this.
struct WidenMasksPass : llvm::PassInfoMixin<WidenMasksPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft
