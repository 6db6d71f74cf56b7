#pragma once

#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// Emits an instruction, other than a phi or a terminator, for the builder's active work-items.
void widenInstruction(WideBuilder &builder, llvm::Instruction &instruction);

/// Whether an instruction with varying operands has a vector form, or must be scalarised.
bool hasVectorForm(const llvm::Instruction &instruction, const ShapeInfo &shapes);

} // namespace weft
