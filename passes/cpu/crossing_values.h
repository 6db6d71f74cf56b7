#pragma once

#include "cpu/added_barriers.h"
#include "cpu/scratch.h"
#include "vectoriser/shape_analysis.h"

namespace weft {

/// A barrier, as the edge between two blocks that have nothing else in them yet.
struct BarrierEdge {
  llvm::BasicBlock *arrive, *resume;
  BarrierKind kind;
};

/// Turns each `i = start; i += step` around a barrier, where only `start` differs between
/// work-items, into `start` plus a uniform counter. Returns whether there was one.
bool splitInductions(llvm::ArrayRef<BarrierEdge> barriers, const ShapeAnalysis &shapes);

/// Rewrites the kernel so that no SSA value is live across a barrier.
///
/// A value that is cheap to make from the ids is made again after the barrier, which also keeps
/// its stride in sight. One that the whole group shares is kept once, and any other once for each
/// work-item. Work-items at a stop may be in different iterations, so there they share no value
/// that a loop makes.
void carryAcrossBarriers(llvm::Function &kernel, llvm::ArrayRef<BarrierEdge> barriers,
                         llvm::function_ref<bool(const llvm::Value *)> isUniform,
                         const ItemNumbering &items);

/// Removes, from a region, the stores that only put back what it loaded at its start.
void dropUnchangedValues(llvm::Function &region);

} // namespace weft
