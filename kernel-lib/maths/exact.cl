// The functions that round to whole numbers, choose between numbers, or take them apart.

#include "arithmetic.h"

BUILTIN real fabs(real x) { return __builtin_elementwise_abs(x); }
BUILTIN real copysign(real x, real y) { return __builtin_elementwise_copysign(x, y); }

BUILTIN real ceil(real x) { return __builtin_elementwise_ceil(x); }
BUILTIN real floor(real x) { return __builtin_elementwise_floor(x); }
BUILTIN real trunc(real x) { return __builtin_elementwise_trunc(x); }
BUILTIN real rint(real x) { return __builtin_elementwise_roundeven(x); }

/// Adding 1/2 itself would carry the number just below 1/2 up to 1.
BUILTIN real round(real x) { return trunc(x + copysign(fromBits(toBits(0.5f) - 1), x)); }

BUILTIN real modf(real x, real *whole) {
  *whole = trunc(x);
  return copysign(isInfinite(x) ? 0 : x - trunc(x), x);
}

BUILTIN real fract(real x, real *whole) {
  *whole = floor(x);
  const real fraction = atMost(x - floor(x), fromBits(toBits(1) - 1));
  return x == 0 || isInfinite(x) ? copysign(0, x) : fraction;
}

BUILTIN real fmax(real x, real y) { return __builtin_elementwise_maxnum(x, y); }
BUILTIN real fmin(real x, real y) { return __builtin_elementwise_minnum(x, y); }
BUILTIN real fdim(real x, real y) { return x <= y ? 0 : x - y; }

BUILTIN real maxmag(real x, real y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}
BUILTIN real minmag(real x, real y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

BUILTIN real nan(Bits code) {
  const Bits quietNan = ~SIGN_BIT & ~(FRACTION_MASK >> 1);
  return fromBits(quietNan | (code & FRACTION_MASK));
}

BUILTIN real nextafter(real x, real y) {
  const real neighbour = fromBits(toBits(x) + ((x < y) == (x > 0) ? 1 : -1));
  const real result = x == y ? y : x == 0 ? copysign(fromBits(1), y) : neighbour;
  return isNan(x) || isNan(y) ? x + y : result;
}

BUILTIN real frexp(real x, int *exponent) {
  const bool isSubnormal = fabs(x) < SMALLEST_NORMAL, isOrdinary = x != 0 && isFinite(x);
  const Bits normal = toBits(isSubnormal ? x * twoTo(FRACTION_BITS) : x);
  const int field = (normal & ~SIGN_BIT) >> FRACTION_BITS;
  *exponent = isOrdinary ? field - (BIAS - 1) - (isSubnormal ? FRACTION_BITS : 0) : 0;
  return isOrdinary ? fromBits((normal & (SIGN_BIT | FRACTION_MASK)) | toBits(0.5f)) : x;
}

HELPER SignedBits exponentField(real x) { return (toBits(x) & ~SIGN_BIT) >> FRACTION_BITS; }

HELPER SignedBits exponentOf(real x) {
  const bool isSubnormal = fabs(x) < SMALLEST_NORMAL;
  return (isSubnormal ? exponentField(x * twoTo(FRACTION_BITS)) - FRACTION_BITS : exponentField(x)) -
         BIAS;
}

BUILTIN int ilogb(real x) {
  _Static_assert(FP_ILOGBNAN == INT_MAX, "a NaN is treated as an infinity");
  const SignedBits exponent = exponentOf(x);
  return x == 0 ? FP_ILOGB0 : isFinite(x) ? exponent : INT_MAX;
}

BUILTIN real logb(real x) {
  // The integer becomes a real in the lower bits of the shifter.
  const real exponent = fromBits(toBits(SHIFTER) + exponentOf(x)) - SHIFTER;
  return x == 0 ? -INFINITY : isFinite(x) ? exponent : x * x;
}

BUILTIN real ldexp(real x, int n) {
  // The largest step comes last. If an earlier one has rounded, that then leaves only zero.
  const int last = clamp(n, 1 - BIAS, BIAS);
  if (RARELY(n != last)) {
    const int middle = clamp(n - last, 1 - BIAS, BIAS);
    x = x * twoTo(clamp(n - last - middle, 1 - BIAS, BIAS)) * twoTo(middle);
  }
  return x * twoTo(last);
}
