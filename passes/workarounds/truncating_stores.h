#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Keeps the code generator from folding a truncation into a masked store.
///
/// For AVX-512, LLVM 22 turns such a store into a scalar one if it finds that only one lane is
/// active, and then writes the whole untruncated element. It folds only a value that has no other
/// use, so this gives each an `llvm.fake.use`.
struct KeepTruncationsPass : llvm::PassInfoMixin<KeepTruncationsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
