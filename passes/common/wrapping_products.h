#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Lets signed hashes and random generators wrap, as their authors expect and other runtimes do.
///
///     %m = mul nsw i32 %id, 1103515245        %m = mul i32 %id, 1103515245
///     %s = add nsw i32 %m, 12345         ->   %s = add i32 %m, 12345
///     %r = and i32 %s, 2147483647             %r = and i32 %s, 2147483647
///
/// Their overflow is undefined, and since Weft tells LLVM that ids are not negative, LLVM would
/// drop the mask above, or conclude that the id is 0 or 1. Products and shifts, and what is
/// computed from them, therefore lose `nsw`. Those that are an index or are only compared keep it,
/// as addresses and loops are faster for it.
struct WrapProductsPass : llvm::PassInfoMixin<WrapProductsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
