#pragma once

#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// Emits an element-wise instruction or a shuffle whose vectors stay packed (`packing.h`): the same
/// instruction, on vectors that are as many times longer as there are lanes.
void widenPacked(WideBuilder &builder, llvm::Instruction &instruction);

} // namespace weft
