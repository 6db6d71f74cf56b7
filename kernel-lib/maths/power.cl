// Powers and roots. Zero and negative bases are too common to be put behind a branch, and without
// one, the work on an argument that a loop does not change can leave the loop.

#include "exponential.h"
#include "logarithm.h"

/// base^(y (1 + correction)), for base >= 0. As befits powr, 0^0, infinity^0 and 1^infinity are
/// NaN.
HELPER real powerOf(real base, real y, real correction) {
  Extended logarithm = extendedLog(base);
  const real finite = logarithm.high + logarithm.low;
  const real exponent = y * (base == 0 ? -INFINITY : base < INFINITY ? finite : base);
  if (correction != 0) logarithm.low = mulAdd(logarithm.high, correction, logarithm.low);

  real result = expOfProduct(y, logarithm, 1);
  result = exponent < (real)(UNDERFLOWING_EXPONENT * M_LN2) ? 0 : result;
  return exponent < (real)(OVERFLOWING_EXPONENT * M_LN2) ? result : exponent + INFINITY;
}

BUILTIN real powr(real x, real y) { return x < 0 ? NAN : powerOf(fabs(x), y, 0); }

BUILTIN real pow(real x, real y) {
  const bool isWhole = rint(y) == y, isOdd = isWhole && rint(y / 2) != y / 2;
  // (-1)^infinity is 1, but (-1)^NaN is NaN, as it is for every y that is not whole.
  real result = y == 0 || fabs(x) == 1 ? 1 : powerOf(fabs(x), y, 0);
  result = !isWhole && x < 0 && x > -INFINITY ? NAN : result;
  return flipSign(result, isOdd ? toBits(x) : 0);
}

HELPER real wholePower(real x, int n) {
  // A float may not hold n.
  const real y = n, correction = BY_PRECISION(((real)(n & ~255) - y + (n & 255)) / y, 0);
  return n == 0 ? 1 : flipSign(powerOf(fabs(x), y, correction), n & 1 ? toBits(x) : 0);
}

#if ON_CARD
BUILTIN real pown(real x, int n) { return wholePower(x, n); }
#else
/// Up to the 15th power, a product and its inverse have at most 15 roundings of an ulp each.
BUILTIN real pown(real x, int n) {
  const uint count = abs(n);
  const real x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
  const real product = (count & 1 ? x : 1) * (count & 2 ? x2 : 1) * ((count & 4 ? x4 : 1) * (count & 8 ? x8 : 1));
  real result = (n < 0 ? 1 : product) / (n < 0 ? product : 1);
  const bool isOrdinary = (fabs(product) >= 4 * SMALLEST_NORMAL) & (fabs(product) <= 1 / SMALLEST_NORMAL);
  if (RARELY((count > 15) | (!isOrdinary & (x != 0)))) result = wholePower(x, n);
  return result;
}
#endif

BUILTIN real rootn(real x, int n) {
  const real y = 1 / (real)n, correction = exactMulAdd(-y, n, 1);
  const real result = flipSign(powerOf(fabs(x), y, correction), n & 1 ? toBits(x) : 0);
  return n == 0 || (x < 0 && !(n & 1)) ? NAN : result;
}

/// From an estimate y of a^(-1/3), with e = 1 - a y^3, the root of a is a y^2 (1 - e)^(-2/3), and a
/// better y is y (1 - e)^(-1/3). The first y is within 3.5%: its bits are a third of a's, negated.
BUILTIN real cbrt(real x) {
  const bool isSubnormal = fabs(x) < SMALLEST_NORMAL;
  const real a = fabs(x) * (isSubnormal ? twoTo(54) : 1);
  const int upperWord = toBits(a) >> (BITS - 32);
  const int third = (float)upperWord * (1.0f / 3);
  real y = fromBits((Bits)(BY_PRECISION(0x54a2328a, 0x553ef0fe) - third) << (BITS - 32));

  real e = mulAdd(-(a * y), y * y, 1);
  y = mulAdd(y * e, mulAdd(mulAdd(e, (real)(14.0 / 81), (real)(2.0 / 9)), e, (real)(1.0 / 3)), y);

  const real estimate = a * y * y;
  e = exactMulAdd(-estimate, y, 1);
  const real series =
      BITS == 32 ? (real)(2.0 / 3)
                 : mulAdd(mulAdd(e, (real)(40.0 / 81), (real)(5.0 / 9)), e, (real)(2.0 / 3));
  const real result = mulAdd(estimate * e, series, estimate) * (isSubnormal ? twoTo(-18) : 1);
  return a < INFINITY ? copysign(result, x) : x + x;
}

BUILTIN real sqrt(real x) { return __builtin_elementwise_sqrt(x); }
BUILTIN real rsqrt(real x) { return 1 / sqrt(x); }

BUILTIN real hypot(real x, real y) {
  const real squares = mulAdd(x, x, y * y);
  real result = sqrt(squares);
  if (RARELY(needsRescaling(squares))) {
    const real scale = rescaling(squares), u = x * scale, v = y * scale;
    result = isInfinite(x) || isInfinite(y) ? INFINITY : sqrt(mulAdd(u, u, v * v)) / scale;
  }
  return result;
}

#if BITS == 32
BUILTIN float __relaxed_powr(float x, float y) { return exp2(y * log2(x)); }

BUILTIN float __relaxed_pown(float x, int n) {
  const float result = flipSign(__relaxed_powr(fabs(x), n), n & 1 ? toBits(x) : 0);
  return n == 0 ? 1 : result;
}

BUILTIN float __relaxed_pow(float x, float y) {
  const bool isEven = rint(y / 2) == y / 2;
  const float result = flipSign(__relaxed_powr(fabs(x), y), isEven ? 0 : toBits(x));
  return y == 0 ? 1 : result;
}
#endif
