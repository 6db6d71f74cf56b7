#pragma once

#include "vectoriser/shape_analysis.h"

#include <llvm/IR/PassManager.h>

/// Where neighbouring work-items reach memory far apart, each often reaches neighbouring elements:
/// the fields of its struct, or its own row of a matrix. One short vector for each lane and a
/// transposition then replace several gathers.
///
/// Both functions change the code, after which `shapes` is out of date, and say if they did.
namespace weft {

/// Unrolls the small loops in which each work-item walks along a row of its own, so that
/// `mergeNeighbours` finds several of its elements in one iteration.
bool unrollRowWalks(llvm::Function &function, const ShapeAnalysis &shapes,
                    llvm::FunctionAnalysisManager &analyses);

/// Merges a block's loads, and its stores, of consecutive elements that would each be gathered.
bool mergeNeighbours(llvm::Function &function, const ShapeAnalysis &shapes,
                     llvm::FunctionAnalysisManager &analyses);

} // namespace weft
