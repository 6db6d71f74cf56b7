#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Runs the independent chains of a long stretch of vector arithmetic a few at a time.
///
///     loop { a = fma(a, x, y); b = fma(b, x, y);    ->  loop { a = fma(a, x, y); b = ... }
///            c = fma(c, x, y); d = fma(d, x, y); }      loop { c = fma(c, x, y); d = ... }
///
/// Wide code advances all of its chains together: the 16 elements of a `float16`, or a block of
/// sums. If they outnumber the registers, every step of each is a spill. This pass finishes as many
/// as fit before it starts on the next, and loads again what they share. Each batch is a block of
/// its own, which a simplification would join again. A loop that writes no memory is run once for
/// each batch.
struct BatchChainsPass : llvm::PassInfoMixin<BatchChainsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft
