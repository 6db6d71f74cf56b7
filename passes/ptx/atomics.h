#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::ptx {

/// Gives atomics and fences PTX's scopes, and keeps the order of read-modify-write operations.
///
///                                               fence syncscope("device") seq_cst
///     atomicrmw xchg ptr %g, i32 1 seq_cst  ->  atomicrmw xchg ... syncscope("device") monotonic
///                                               fence syncscope("device") acquire
///
/// No memory is shared with the host or another card while a kernel runs, so the widest scope is
/// the device. Operations of work-group scope, and all on local memory, get that of the block.
/// Those on private memory, for which PTX has no instruction, become plain accesses. The code
/// generator drops the order of an `atomicrmw`, hence the fences. Sums of floats that the
/// instruction would flush to zero are made in another way, and the updates of halves that have no
/// instruction become loops.
struct ScopeAtomicsPass : llvm::PassInfoMixin<ScopeAtomicsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft::ptx
