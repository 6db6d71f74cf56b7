#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Makes atomics on local memory plain accesses, since one thread runs the whole group.
///
///     %old = atomicrmw add ptr %local, i32 1  ->  %old = load i32, ptr %local
///                                                 store i32 (%old + 1), ptr %local
///
/// Atomic arithmetic on halves becomes a loop, in which `LowerHalvesPass` can see it.
struct RelaxMemoryPass : llvm::PassInfoMixin<RelaxMemoryPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
