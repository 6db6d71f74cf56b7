#pragma once

#include "vectoriser/plan/vector_plan.h"

namespace weft {

/// Merges a block's loads, and its stores, of consecutive elements that would each be gathered.
///
///     %x = load float, ptr %p                  %v = load <2 x float>, ptr %p
///     %q = getelementptr i8, ptr %p, i64 4 ->  %x = extractelement <2 x float> %v, i64 0
///     %y = load float, ptr %q                  %y = extractelement <2 x float> %v, i64 1
///
/// Where neighbouring work-items reach memory far apart, each often reaches neighbouring elements:
/// the fields of its struct, or its own row of a matrix. One short vector for each lane and a
/// transposition then replace several gathers. A small loop along such a row is unrolled first.
/// A region that would stay scalar even so is left as it is.
llvm::PreservedAnalyses mergeNeighbours(const VectorPlanner &planner);

} // namespace weft
