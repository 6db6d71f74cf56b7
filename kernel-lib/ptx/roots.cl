// Roots on a card, with no branch and no division.

#include "../maths/arithmetic.h"

/// Both are scaled by a power of two that follows from the upper bits of the larger one's exponent,
/// and that is a normal number, as its inverse is.
BUILTIN real __ptx_hypot(real x, real y) {
  const Bits upperExponent = toBits(INFINITY) & toBits(INFINITY) << 2;
  const Bits coarse = max(toBits(x) & upperExponent, toBits(y) & upperExponent);
  const real scale = fromBits(toBits(twoTo(BIAS - 1)) - coarse), u = x * scale, v = y * scale;
  const real result = root(mulAdd(u, u, v * v)) * fromBits(coarse | toBits(SMALLEST_NORMAL));
  return isInfinite(x) || isInfinite(y) ? INFINITY : result;
}

#if BITS == 32

/// The estimate has 17 bits. A step of Newton's method leaves a third of the errors of its own
/// square and inverse, which is 1 ulp, before the last rounding.
BUILTIN float __ptx_cbrt(float x) {
  const float estimate = ex2Ftz(lg2(fabs(x)) * (1.0f / 3));
  const float excess = mulAdd(-fabs(x), rcpFtz(estimate * estimate), estimate);
  return x + x == x ? x : copysign(mulAdd(excess, -1.0f / 3, estimate), x);
}

#else

/// With |x| = 2^(3 k) m, an estimate y of m^(-1/3) in float, and e = 1 - m y^3, the root of m is
/// m y^2 (1 - e)^(-2/3). Three terms of that series are enough.
BUILTIN double __ptx_cbrt(double x) {
  const bool isSubnormal = fabs(x) < SMALLEST_NORMAL;
  const int2 words = as_int2(fabs(x) * (isSubnormal ? 0x1p54 : 1));
  const int k = (uint)words.y / (3 << 20) - BIAS / 3;
  const double m = as_double((int2)(words.x, words.y - k * (3 << 20)));
  const double y = ex2Ftz(lg2Ftz(m) * (-1.0f / 3)), estimate = m * (y * y);
  const double e = mulAdd(-estimate, y, 1);
  int2 result = as_int2(mulAdd(estimate * e, mulAdd(e, 5.0 / 9, 2.0 / 3), estimate));
  result.y += (k - (isSubnormal ? 18 : 0)) * (1 << 20);
  const double twice = x + x;
  return twice == x || isNan(x) ? twice : copysign(as_double(result), x);
}

/// The assembler's own sequence, which is within 1 ulp.
BUILTIN double __ptx_rsqrt(double x) { return rsqrtDouble(x); }

#endif
