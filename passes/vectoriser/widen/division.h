#pragma once

#include "vectoriser/widen/wide_builder.h"

namespace weft {

/// Whether all lanes of a row divide by one number. If not, large 64-bit operands are scalarised.
bool sharesDivisor(const llvm::Instruction &division, const ShapeInfo &shapes);

/// Emits one part of an integer division or remainder whose divisor is not a constant.
///
/// Vector units do not divide integers, but they divide doubles. A double's rounding error is less
/// than the distance of any inexact 32-bit quotient from an integer, so truncation is exact.
llvm::Value *widenDivision(WideBuilder &builder, llvm::Instruction &division, unsigned part,
                           llvm::Value *dividend, llvm::Value *divisor);

} // namespace weft
