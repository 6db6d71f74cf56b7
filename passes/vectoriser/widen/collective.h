#pragma once

#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// Widens a call of one of the primitives of `common/sub_groups.h`. The step is the sub-group.
void widenCollective(WideBuilder &builder, llvm::CallInst &call);

} // namespace weft
