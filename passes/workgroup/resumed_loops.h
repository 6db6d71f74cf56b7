#pragma once

#include <llvm/IR/Function.h>

namespace weft {

/// A loop of the kernel, as blocks of a region that starts inside it. Null for those that it lacks.
struct ResumedLoop {
  llvm::BasicBlock *header, *latch;
};

/// Makes a region enter through their headers the loops that it starts in and may go round.
///
///     for (...) {                    for (resuming = true; ...; resuming = false) {
///       if (c) {                       if (resuming) goto start;
///         if (u) barrier();    ->      if (c) {
///     start:  x();                       if (u) return;
///       }                            start:  x();
///       sub_group_reduce();            }
///     }                                sub_group_reduce(); }
///
/// Otherwise `start` would be the header, and the work-items that skip it would go round an inner
/// loop and call the sub-group function without the others. `loops` are from the innermost out.
void enterThroughHeaders(llvm::Function &region, llvm::ArrayRef<ResumedLoop> loops,
                         llvm::FunctionAnalysisManager &analyses);

} // namespace weft
