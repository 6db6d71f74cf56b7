#pragma once

#include "tree.h"

/// OpenCL C's operations on one lane. An integer is held extended to 64 bits according to its
/// sign, and a floating-point number as its bits.
namespace differential {

uint64_t normalise(Scalar scalar, uint64_t bits);
double toDouble(Scalar scalar, uint64_t bits);
uint64_t fromDouble(Scalar scalar, double number);

/// An operator or built-in function on operands of type `scalar`; a comparison gives 0 or 1.
/// Sets `needsGuard` if only the guarded form is defined for these operands.
uint64_t compute(Op op, Scalar scalar, uint64_t a, uint64_t b, uint64_t c, bool &needsGuard);
uint64_t convert(Scalar from, Scalar to, uint64_t bits, bool &needsGuard);

} // namespace differential
