// e^x = 2^k e^r, where k is the whole number nearest to x / ln 2, and |r| <= ln(2) / 2.
#pragma once

#include "arithmetic.h"

// 2 to these powers is certain to be zero and infinite.
#define UNDERFLOWING_EXPONENT (-BIAS - FRACTION_BITS - 2)
#define OVERFLOWING_EXPONENT (BIAS + 1.25f)

/// x - k ln 2. The high part of ln 2 is short enough for its product with k to be exact.
HELPER real reduceByLn2(real x, Whole k) {
  return mulAdd(k.value, -ln2Low, mulAdd(k.value, -ln2High, x));
}

HELPER real expm1Reduced(real r) { return mulAdd(r * r, POLYNOMIAL(r, expm1Series), r); }

/// e^x - 1, for x whose e^x is a normal number.
HELPER real expm1Moderate(real x) {
  const Whole k = nearestWhole(x, (real)M_LOG2E, BIAS);
  const real power = fromExponent(k.code);
  return mulAdd(power, expm1Reduced(reduceByLn2(x, k)), power - 1);
}

/// factor e^(y x), with no rounding of the product y x, which must be below 2 BIAS ln 2 in size.
HELPER real expOfProduct(real y, Extended x, real factor) {
  const Whole k = nearestWhole(y * (x.high + x.low), (real)M_LOG2E, 2 * BIAS);
  const real r = exactMulAdd(y, x.high, k.value * -ln2High) + mulAdd(y, x.low, k.value * -ln2Low);
  const real power = mulAdd(mulAdd(POLYNOMIAL(r, expm1Series), r, 1), r, 1);
  return scaleWidely(power * factor, k.code);
}
