#pragma once

#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// Emits an atomic update for all the builder's active work-items. Those that update one address
/// do so together, in a single atomic operation.
void widenAtomic(WideBuilder &builder, llvm::AtomicRMWInst &update);

/// Whether `widenAtomic` needs only that single operation.
bool mergesLanes(const llvm::AtomicRMWInst &update, const ShapeInfo &shapes);

} // namespace weft
