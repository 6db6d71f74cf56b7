#pragma once

#include "vectoriser/plan/vector_plan.h"

#include <llvm/IR/PassManager.h>

/// The passes that prepare a region for its plan.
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

/// Merges a block's loads, and its stores, of consecutive elements that would each be gathered.
///
///     %x = load float, ptr %p                  %v = load <2 x float>, ptr %p
///     %q = getelementptr i8, ptr %p, i64 4 ->  %x = extractelement <2 x float> %v, i64 0
///     %y = load float, ptr %q                  %y = extractelement <2 x float> %v, i64 1
///
/// Where neighbouring work-items reach memory far apart, each often reaches neighbouring elements:
/// the fields of its struct, or its own row of a matrix. One short vector for each lane and a
/// transposition then replace several gathers. A small loop along such a row is unrolled first.
/// A region that will stay scalar is left as it is.
llvm::PreservedAnalyses mergeNeighbours(const VectorPlanner &planner);

} // namespace weft
