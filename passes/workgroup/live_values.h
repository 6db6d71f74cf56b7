#pragma once

#include "analysis/shape_analysis.h"
#include "workgroup/added_barriers.h"
#include "workgroup/scratch.h"

namespace weft {

/// A barrier, as the edge between two blocks that have nothing else in them yet.
struct BarrierEdge {
  llvm::BasicBlock *arrive, *resume;
  BarrierKind kind;
};

/// Turns each `i = start; i += step` around a barrier, where only `start` differs between
/// work-items, into `start` plus a uniform counter. Returns whether there was one.
bool splitInductions(llvm::ArrayRef<BarrierEdge> barriers, const ShapeInfo &shapes);

/// Rewrites the kernel so that no SSA value is live across a barrier.
///
/// A value that is cheap to compute from the ids is rematerialised after the barrier, which also
/// keeps its stride known. A uniform value is stored once, and any other in a context array. At a
/// divergent barrier, work-items may be in different iterations, so no loop's value is uniform.
void carryAcrossBarriers(llvm::Function &kernel, llvm::ArrayRef<BarrierEdge> barriers,
                         llvm::function_ref<bool(const llvm::Value *)> isUniform,
                         const WorkItemLayout &items);

/// Removes, from a region, the stores that only put back what it loaded at its start.
void dropUnchangedValues(llvm::Function &region);

} // namespace weft
