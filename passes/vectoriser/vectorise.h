#pragma once

#include "vectoriser/shape_analysis.h"

#include <llvm/Analysis/TargetTransformInfo.h>

namespace weft {

/// Why a function in normal form has to run one work-item at a time, or null if it need not.
const char *findObstacle(const ShapeAnalysis &shapes);

/// Makes a copy of `function` that runs all the work-items of `shapes.step()` at once.
///
/// The copy takes the same arguments, and its work-item functions give the ids of the step's first
/// work-item. It returns false, having done nothing, if the step is divided at one of its guards.
llvm::Function &vectorise(llvm::Function &function, const ShapeAnalysis &shapes,
                          const llvm::TargetTransformInfo &target);

} // namespace weft
