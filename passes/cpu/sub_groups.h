#pragma once

#include "cpu/scratch.h"

namespace weft {

/// Arranges for each sub-group of `width` work-items to be a step along dimension 0.
///
/// Expects a kernel after `FoldLaunchFactsPass`. If sub-groups might span rows, the group is run as
/// one long row: `items` becomes flat, and the kernel works out its ids from its place in that row.
/// Of the sub-group primitives, only the collective ones and `SubGroupLane` remain.
void lineUpSubGroups(llvm::Function &kernel, unsigned width, ItemNumbering &items);

/// Gives each endless loop an exit that is never taken, without which it has no normal form. The
/// optimiser makes such loops too, of those whose exits lead to undefined behaviour.
void giveLoopsExits(llvm::Function &region);

/// Replaces `SubGroupLane` in a region, by a constant for each lane if the region has collectives.
/// Its step must then be the sub-group, so nothing may remove them before the step is chosen.
void lowerSubGroupLanes(llvm::Function &region, const ItemNumbering &items);

} // namespace weft
