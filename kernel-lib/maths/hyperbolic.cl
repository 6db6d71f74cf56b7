// The hyperbolic functions and their inverses.

#include "exponential.h"
#include "logarithm.h"

/// (e^a + sign e^-a) / 2, for a >= 0. With a = k ln 2 + r, the addition theorems give it from the
/// series of sinh r and cosh r, with no division and little cancellation.
HELPER real hyperbolic(real a, real sign) {
  a = atMost(a, (OVERFLOWING_EXPONENT + 1) * M_LN2);
  // 2^k may overflow where the result does not, so this works with a quarter of everything.
  const Whole k = nearestWhole(a, (real)M_LOG2E, BIAS - 3);
  const real rising = fromExponent(k.code);
  const real falling = a > 32 ? 0 : sign * fromExponent(2 * (BIAS - 3) - k.code);

  const real r = reduceByLn2(a, k), z = r * r;
  const real sinhR = mulAdd(r * z, POLYNOMIAL(z, sinhSeries), r);
  const real coshRLess1 = z * POLYNOMIAL(z, coshSeries);
  const real same = rising + falling, other = rising - falling;
  return 4 * (same + mulAdd(other, sinhR, same * coshRLess1));
}

BUILTIN real sinh(real x) {
  return fabs(x) < twoTo(-64) ? x : copysign(hyperbolic(fabs(x), -1), x);
}
BUILTIN real cosh(real x) { return hyperbolic(fabs(x), 1); }

BUILTIN real tanh(real x) {
  const real t = expm1Moderate(2 * atMost(fabs(x), 20));
  return copysign(quotient(t, t + 2), x);
}

/// ln(1 + excess), or for a huge `a` the logarithm of 2 a, which both inverses approach.
HELPER real logOfExcess(real excess, real a) {
  const bool isHuge = a > HUGE_ARGUMENT;
  const real result = log1pModerate(isHuge ? a / 16 : excess, isHuge ? 5 : 0);
  return a < INFINITY ? result : a + a;
}

BUILTIN real asinh(real x) {
  const real a = fabs(x);
  return copysign(logOfExcess(a + quotient(a * a, 1 + root(mulAdd(a, a, 1))), a), x);
}

BUILTIN real acosh(real x) {
  const real t = x - 1;
  return x < 1 ? NAN : logOfExcess(t + root(mulAdd(t, t, 2 * t)), x);
}

BUILTIN real atanh(real x) {
  const real a = fabs(x), result = log1pModerate(quotient(2 * a, 1 - a), 0) / 2;
  return copysign(a < 1 ? result : a == 1 ? INFINITY : NAN, x);
}
