// Exact remainders.

#include "arithmetic.h"

/// Quotients below this take one step.
#define STEP twoTo(WHOLE_QUOTIENT_BITS)

typedef struct {
  real quotient, rest;
} Division;

/// For 0 <= a < STEP b.
HELPER Division divideOnce(real a, real b) {
  const real whole = wholeQuotient(a, b), rest = a < b ? a : exactMulAdd(-whole, b, a);
  return (Division){rest < 0 ? whole - 1 : whole, rest < 0 ? rest + b : rest};
}

/// a modulo b by long division, or NaN where there is no remainder.
static OUT_OF_LINE __attribute__((const)) real longRemainder(real a, real b) {
  if (!(a < INFINITY && b > 0)) return NAN;
  real divisor = b;
#pragma nounroll
  while (divisor * STEP <= a) divisor *= STEP;
#pragma nounroll
  for (; a >= b; divisor /= STEP) a = divideOnce(a, divisor).rest;
  return a;
}

/// For a, b >= 0. Of a large quotient, only the seven bits that remquo needs are right.
HELPER Division divide(real a, real b) {
  if (RARELY(!(a < b * STEP))) a = longRemainder(a, b * 128);
  return divideOnce(a, b);
}

BUILTIN real fmod(real x, real y) { return copysign(divide(fabs(x), fabs(y)).rest, x); }

BUILTIN real remquo(real x, real y, int *quotient) {
  const real b = fabs(y);
  const Division division = divide(fabs(x), b);
  const real rest = division.rest;
  const int below = isNan(rest) ? 0 : (int)division.quotient;
  const bool pastHalf = rest > b - rest, fromHalf = rest >= b - rest;
  const bool roundsUp = below & 1 ? fromHalf : pastHalf;
  const int nearest = (below + roundsUp) & 127;
  *quotient = hasSignBit(x) == hasSignBit(y) ? nearest : -nearest;
  return flipSign(roundsUp ? rest - b : rest, toBits(x));
}

BUILTIN real remainder(real x, real y) {
  int quotient;
  return remquo(x, y, &quotient);
}
