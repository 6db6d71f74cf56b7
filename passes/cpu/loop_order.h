#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Moves each grid-stride loop outside the work-item loops.
///
/// A work-item that strides by the size of the range touches another page in every iteration, while
/// its group as a whole walks through memory in order. A *pause* at the top of the loop makes the
/// work-items take turns. It is a barrier for those still in the loop; the others wait at an
/// ordinary barrier after it. Another goes before it, so that the region which leads to a pause
/// has no successors but those two.
///
/// Runs before `placePrivateMemory`. Returns whether it found such a loop.
bool pauseGridStrideLoops(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

} // namespace weft
