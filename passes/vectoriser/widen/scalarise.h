#pragma once

#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// Runs a scalar copy of `instruction` for each active work-item of the parts [first, end), in
/// order, and defines its vectors there. Works for any instruction, and is the last resort.
///
/// `forAllRows` says that those parts stand for every row.
void scalarise(WideBuilder &builder, llvm::Instruction &instruction, unsigned first, unsigned end,
               bool forAllRows);

} // namespace weft
