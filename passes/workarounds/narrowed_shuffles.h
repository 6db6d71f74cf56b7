#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Hides from the code generator that a user needs only the first 16 bytes of a wide shuffle.
///
///     %q = fdiv %w, %shuffled  ->  %q = fdiv %w, (call @llvm.arithmetic.fence(%shuffled))
///
/// For AVX-512, LLVM 22 would narrow the shuffle's `vpermq` to `vpermilpd` and keep the indices.
/// That instruction reads another bit of them, so both elements become the first.
struct KeepShufflesWidePass : llvm::PassInfoMixin<KeepShufflesWidePass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft
