// The error function and its complement, each by one formula over its whole range.

#include "exponential.h"

/// -ln(erfc a) / a is smooth, and matters less and less as erf a nears 1.
BUILTIN real erf(real x) {
  const real a = atMost(fabs(x), erfLimit);
  return copysign(expm1Moderate(-a * POLYNOMIAL(a, erfExponentSeries)), x);
}

/// (1 + 2 a) e^(a^2) erfc a stays near 1, and is smooth in t, which maps all a >= 0 to [-1, 1).
BUILTIN real erfc(real x) {
  const real a = atMost(fabs(x), erfcLimit);
  const real t = quotient(a - erfcCentre, a + erfcCentre);
  const real factor = quotient(POLYNOMIAL(t, erfcSeries), mulAdd(a, 2, 1));
  const real result = expOfProduct(-a, (Extended){a, 0}, factor);
  return x == 0 ? 1 : x < 0 ? 2 - result : result;
}
