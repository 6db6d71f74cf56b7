// The quotients and roots of maths/arithmetic.h on a card, where IEEE's are long sequences that
// call a subroutine for the ends of the range. These refine an approximate instruction, and have no
// such cases.
#pragma once

#include "instructions.h"

HELPER real inverse(real b) {
#if BITS == 32
  return rcpFtz(b);
#else
  // The instruction gives 19 bits, which a third-order step triples.
  const double estimate = rcpFtzDouble(b), error = mulAdd(-b, estimate, 1);
  return mulAdd(estimate, mulAdd(error, error, error), estimate);
#endif
}

HELPER real inverseOfLarge(real b) { return inverse(BY_PRECISION(b, fmin(b, twoTo(BIAS / 2)))); }

HELPER real quotient(real a, real b) {
  const real r = inverse(b), estimate = a * r;
  return mulAdd(-mulAdd(estimate, b, -a), r, estimate);
}

HELPER real looseQuotient(real a, real b) { return BY_PRECISION(divFull(a, b), a / b); }

HELPER real root(real x) {
  // The sum keeps the root of zero from being zero times infinity.
#if BITS == 32
  const real r = rsqrtFtz(x + SMALLEST_NORMAL);
#else
  real r = rsqrtFtzDouble(x + SMALLEST_NORMAL);
  const real error = mulAdd(-x * r, r, 1);
  r = mulAdd(r * error, mulAdd(error, 0.375, 0.5), r);
#endif
  const real estimate = x * r;
  return mulAdd(mulAdd(-estimate, estimate, x), r / 2, estimate);
}

HELPER real wholeQuotient(real a, real b) {
#if BITS == 32
  return a < b ? 0 : rint(divFull(a, b));
#else
  const double scale = b < 1 ? 0x1p200 : 0x1p-200;
  return a < b ? 0 : rint(a * scale * inverse(b * scale));
#endif
}
