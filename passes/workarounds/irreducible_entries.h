#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Gives each edge into an entry of an irreducible cycle a block of its own. LLVM 22's
/// FixIrreducible gets the phis wrong if a block leads to two entries, or an entry to itself.
struct SplitEntryEdgesPass : llvm::PassInfoMixin<SplitEntryEdgesPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft
