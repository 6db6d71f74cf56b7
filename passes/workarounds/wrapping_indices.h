#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::ptx {

/// Freezes the parts of an index that may wrap, so that the code generator does not look inside.
///
/// It runs LLVM's SeparateConstOffsetFromGEP, which moves a constant from an index into the
/// address. In LLVM 22 that pass goes through truncations, and takes the index of an `inbounds`
/// address to be positive, so `p[(char)(n + 100)]` would become `(p + 100)[(char)n]`. A
/// simplification might remove the `freeze`.
struct FreezeWrappingIndicesPass : llvm::PassInfoMixin<FreezeWrappingIndicesPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft::ptx
