#pragma once

#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// Each emits one scalar access for all the builder's active work-items, of which there is at
/// least one. Memory that only inactive ones would reach is neither written nor faulted on.
void widenLoad(WideBuilder &builder, llvm::LoadInst &load);
void widenStore(WideBuilder &builder, llvm::StoreInst &store);

} // namespace weft
