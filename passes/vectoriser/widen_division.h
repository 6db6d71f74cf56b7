#pragma once

#include "vectoriser/wide_builder.h"

namespace weft {

/// Whether all lanes of a row divide by one number. If not, large 64-bit operands are divided lane
/// by lane.
bool sharesDivisor(const llvm::Instruction &division, const ShapeAnalysis &shapes);

/// Emits one part of an integer division or remainder whose divisor is not a constant.
///
/// Vector units do not divide integers, but they divide doubles. Those hold a 32-bit quotient more
/// closely than any inexact one lies to a whole number, so truncating them is exact.
llvm::Value *widenDivision(WideBuilder &builder, llvm::Instruction &division, unsigned part,
                           llvm::Value *dividend, llvm::Value *divisor);

} // namespace weft
