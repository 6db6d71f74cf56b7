// Exponentials. Overflow and underflow need no branch: the argument is clamped to just beyond the
// range, and the last multiplication gives the infinity, subnormal number or zero.

#include "exponential.h"

/// `unit` is the logarithm of 2 in the function's base.
HELPER real clampExponent(real x, double unit) {
  return atMost(atLeast(x, UNDERFLOWING_EXPONENT * unit), OVERFLOWING_EXPONENT * unit);
}

BUILTIN real exp(real x) {
  x = clampExponent(x, M_LN2);
  const Whole k = nearestWhole(x, (real)M_LOG2E, 2 * BIAS);
  const real r = reduceByLn2(x, k);
  return scaleWidely(mulAdd(POLYNOMIAL(r, expSeries), r, 1), k.code);
}

BUILTIN real exp2(real x) {
  x = clampExponent(x, 1);
  const Whole k = nearestWhole(x, 1, 2 * BIAS);
  const real r = x - k.value;
  return scaleWidely(mulAdd(POLYNOMIAL(r, exp2Series), r, 1), k.code);
}

BUILTIN real exp10(real x) {
  x = clampExponent(x, M_LN2 / M_LN10);
  const Whole k = nearestWhole(x, (real)(M_LN10 / M_LN2), 2 * BIAS);
  const real r = mulAdd(k.value, -log10Of2Low, mulAdd(k.value, -log10Of2High, x));
  return scaleWidely(mulAdd(POLYNOMIAL(r, exp10Series), r, 1), k.code);
}

BUILTIN real expm1(real x) {
  const real clamped = atMost(atLeast(x, -64), OVERFLOWING_EXPONENT * M_LN2);
  // 2^k itself may overflow where the result does not, so this works with half of everything.
  const Whole k = nearestWhole(clamped, (real)M_LOG2E, BIAS - 1);
  const real power = fromExponent(k.code);
  const real result = 2 * mulAdd(power, expm1Reduced(reduceByLn2(clamped, k)), power - 0.5f);
  return fabs(x) < twoTo(-64) ? x : result;
}
