#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::ptx {

/// Lowers the sub-group primitives to warp instructions.
///
///     if (%c)                          ->  %members = vote.ballot.sync(-1, %c)
///       %a = sub_group_shuffle(%x, 1)      if (%c) %a = shfl.sync.idx(%members, %x, 1, 31)
///
/// The threads of a warp need not run together, so each such instruction takes a member mask. In
/// divergent code, that comes from a vote at each branch that leads there.
struct LowerSubGroupsPass : llvm::PassInfoMixin<LowerSubGroupsPass> {
  llvm::PreservedAnalyses run(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);
};

} // namespace weft::ptx
