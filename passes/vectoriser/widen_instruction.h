#pragma once

#include "vectoriser/wide_builder.h"

namespace weft {

/// Emits an instruction, other than a phi or a terminator, for the builder's active work-items.
void widenInstruction(WideBuilder &builder, llvm::Instruction &instruction);

/// Whether an instruction with varying operands has a vector form, or must run lane by lane.
bool hasVectorForm(const llvm::Instruction &instruction, const ShapeAnalysis &shapes);

} // namespace weft
