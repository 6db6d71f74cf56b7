// An angle is a whole number of quarter turns and a remainder of at most an eighth of a turn.
// Every function computes both the sine and the cosine of the remainder, so a program that calls
// several of them on one argument pays once.
#pragma once

#include "arithmetic.h"

typedef struct {
  real sine, cosine; ///< Of the remainder.
  Bits quarters;     ///< In the lowest two bits.
} Angle;

HELPER Angle makeAngle(real remainder, Bits quarters) {
  const real z = remainder * remainder;
  return (Angle){remainder * mulAdd(z, POLYNOMIAL(z, sinSeries), 1),
                 mulAdd(z, POLYNOMIAL(z, cosSeries), 1), quarters};
}

HELPER real sineOf(Angle angle) {
  return flipSign(angle.quarters & 1 ? angle.cosine : angle.sine, angle.quarters << (BITS - 2));
}

HELPER real cosineOf(Angle angle) {
  return flipSign(angle.quarters & 1 ? angle.sine : angle.cosine, (angle.quarters + 1)
                                                                      << (BITS - 2));
}

/// sin(x + quarters pi / 2), for |x| >= 2^17. Serves both precisions.
OUT_OF_LINE __attribute__((const)) double __weft_sine_of_large(double x, uint quarters);
