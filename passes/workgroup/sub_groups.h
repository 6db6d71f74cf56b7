#pragma once

#include "workgroup/scratch.h"

namespace weft {

/// Arranges for each sub-group of `width` work-items to be a step along dimension 0.
///
///     %s = call @__weft_sub_group_id()  ->  %s = lshr %place, 4     ; a group of 5 x 6, width 16
///     %y = call @get_local_id(1)            %y = udiv %place, 5
///
/// If sub-groups might span rows, the group is run as one long row: `items` becomes flat, and the
/// kernel works out its ids from its place in that row. Of the sub-group primitives, only the
/// collective ones and `SubGroupLane` remain.
void lineUpSubGroups(llvm::Function &kernel, unsigned width, WorkItemLayout &items);

/// Replaces `SubGroupLane` in a region, by a constant for each lane if the region has collectives.
/// Its step must then be the sub-group, so nothing may remove them before the step is chosen.
void lowerSubGroupLanes(llvm::Function &region, const WorkItemLayout &items);

} // namespace weft
