#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Fits memory accesses to how a CPU runs a group, once the work-item loops exist.
///
/// One thread runs the whole group, so atomics on local memory become plain accesses.
/// Atomic arithmetic on halves becomes a loop, in which `LowerHalvesPass` can see it.
struct RelaxMemoryPass : llvm::PassInfoMixin<RelaxMemoryPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
