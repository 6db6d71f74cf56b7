#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Lets work-items that run in lock-step hand a lock to each other.
///
/// The one that takes a lock would wait after the loop for the others, which spin for ever. So a
/// loop that may wait goes round only after the code that follows it, up to the next sub-group
/// function (ElTantawy and Aamodt, "MIMD Synchronization on SIMT Architectures", MICRO 2016):
///
///     while (!take(lock)) {}            do {
///     work(); release(lock);      ->      waiting = !take(lock);
///     sub_group_reduce(x);                if (!waiting) { work(); release(lock); }
///                                       } while (waiting);
///                                       sub_group_reduce(x);
///
/// Each work-item runs the same instructions in the same order as before, and no sub-group function
/// moves into a loop. An endless loop gets an exit that is never taken.
void prepareForLockStep(llvm::Function &region, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
