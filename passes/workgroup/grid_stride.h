#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Moves each grid-stride loop outside the work-item loops.
///
///     for (i = id; i < n; i += size)      barrier();
///       f(i);                         ->  for (i = id; i < n; i += size) { perIteration(); f(i); }
///                                         barrier();
///
/// A work-item that strides by the size of the range touches another page in every iteration, while
/// its group as a whole walks through memory in order. The per-iteration barrier makes the
/// work-items take turns, and those that have left the loop wait at the barrier after it. The one
/// before it leaves the first region no successors but those two. Returns whether it moved a loop.
bool interchangeGridStrideLoops(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

bool hasGridStrideLoops(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
