#pragma once

#include "analysis/step.h"
#include <llvm/IR/PassManager.h>

namespace weft {

/// The orders of dimensions, other than 0, 1, 2, whose rows would be long enough for vectors.
llvm::SmallVector<DimensionOrder> otherDimensionOrders(const llvm::Function &kernel,
                                                       const Variant &variant);

/// The order that puts the most regular memory accesses along a row. For `a[x * n + y]`, the lanes
/// run along y.
DimensionOrder chooseDimensionOrder(llvm::Function &kernel, const Variant &variant,
                                    llvm::FunctionAnalysisManager &analyses);

} // namespace weft
