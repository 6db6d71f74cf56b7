// Sines, cosines and tangents. An angle is a whole number of quarter turns and a remainder of at
// most an eighth of a turn, whose sine and cosine give every function.

#include "large_angles.h"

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

/// Cody and Waite's reduction, with pi / 2 in three parts. All are positive, so -0 stays -0.
HELPER Angle reduce(real x) {
  // The branch comes first, so that few values have to live across it.
  real shifter = SHIFTER;
  if (RARELY(fabs(x) > LARGE_ANGLE)) {
    const Bits reduced = reduceLarge(x);
    x = remainderOf(reduced) + (x - x); // NaN for an infinity
    shifter = fromBits(toBits(SHIFTER) + quartersOf(reduced));
  }
  const real sum = mulAdd(x, (real)M_2_PI, shifter), k = sum - shifter;
  const real r = exactMulAdd(k, -halfPi[0], x);
#if HAS_FMA || BITS == 32
  return makeAngle(mulAdd(k, -halfPi[2], exactMulAdd(k, -halfPi[1], r)), toBits(sum));
#else
  const real middle = k * halfPi[1];
  const real rest = exactMulAdd(k, halfPi[1], -middle) + k * halfPi[2];
  return makeAngle(r - middle - rest, toBits(sum));
#endif
}

typedef real Pair __attribute__((ext_vector_type(2)));

/// A program's calls of sin and cos become calls of this, so that two on one argument merge.
BUILTIN __attribute__((const)) Pair __sine_and_cosine(real x) {
  const Angle angle = reduce(x);
  return (Pair)(sineOf(angle), cosineOf(angle));
}

BUILTIN real sin(real x) { return sineOf(reduce(x)); }
BUILTIN real cos(real x) { return cosineOf(reduce(x)); }

BUILTIN real sincos(real x, real *cosine) {
  const Angle angle = reduce(x);
  *cosine = cosineOf(angle);
  return sineOf(angle);
}

BUILTIN real tan(real x) {
  const Angle angle = reduce(x);
  const bool isOdd = angle.quarters & 1;
  return quotient(isOdd ? -angle.cosine : angle.sine, isOdd ? angle.sine : angle.cosine);
}

/// |x| half turns as a whole number of them, and a remainder of at most a half. Taking out the whole
/// turns is exact, however large x is.
typedef struct {
  real remainder;
  Bits sign; ///< The top bit is set if the whole number is odd.
} HalfTurns;

HELPER HalfTurns reduceHalfTurns(real x) {
  const real withinTurn = mulAdd(rint(fabs(x) / 2), -2, fabs(x));
  const Whole k = nearestWhole(withinTurn, 1, 0);
  return (HalfTurns){withinTurn - k.value, k.code << (BITS - 1)};
}

/// For |r| <= 1/2, in a form that is exactly 1 at 1/2.
HELPER real sinpiReduced(real r) {
  return mulAdd(r, mulAdd(-r, r, 0.25f) * POLYNOMIAL(r * r, sinpiSeries), 2 * r);
}

// Adding zero turns -0 into +0, which gives the zeros and poles their specified signs.
BUILTIN real sinpi(real x) {
  const HalfTurns turns = reduceHalfTurns(x);
  return flipSign(flipSign(sinpiReduced(turns.remainder), turns.sign) + 0, toBits(x));
}

BUILTIN real cospi(real x) {
  const HalfTurns turns = reduceHalfTurns(x);
  return flipSign(sinpiReduced(0.5f - fabs(turns.remainder)), turns.sign) + 0;
}

#if BITS == 32
/// Beyond an eighth of a turn, it is the inverse of the tangent of what a quarter turn lacks.
BUILTIN float tanpi(float x) {
  const HalfTurns turns = reduceHalfTurns(x);
  const float size = fabs(turns.remainder), r = atMost(size, 0.5f - size), z = r * r;
  const float tangent = mulAdd(r, M_PI_F, r * z * POLYNOMIAL(z, tanpiSeries));
  const float result = size <= 0.25f ? tangent : r == 0 ? INFINITY : inverse(tangent);
  return flipSign(result, (size == 0 ? turns.sign : toBits(turns.remainder)) ^ toBits(x));
}
#else
BUILTIN double tanpi(double x) { return sinpi(x) / cospi(x); }
#endif

#if BITS == 32
// Relaxed maths bounds only the absolute error near zero. That allows a one-step reduction by half
// turns, after which each function needs only its own polynomial. The remainder is clamped so that
// results stay bounded even where x is too large for the reduction.

HELPER float quickSine(float x, float halfTurnsPerUnit) {
  const Whole k = nearestWhole(x, halfTurnsPerUnit, 0);
  const float r = atMost(atLeast(mulAdd(x, halfTurnsPerUnit, -k.value), -0.5f), 0.5f);
  return flipSign(r * POLYNOMIAL(r * r, quickSinpiSeries), k.code << 31);
}

HELPER float quickCosine(float x, float halfTurnsPerUnit) {
  const Whole k = nearestWhole(x, halfTurnsPerUnit, 0);
  const float r = mulAdd(x, halfTurnsPerUnit, -k.value), z = atMost(r * r, 0.25f);
  return flipSign(mulAdd(z, POLYNOMIAL(z, quickCospiSeries), 1), k.code << 31);
}

BUILTIN float __relaxed_sin(float x) { return quickSine(x, M_1_PI_F); }
BUILTIN float __relaxed_cos(float x) { return quickCosine(x, M_1_PI_F); }
BUILTIN float __relaxed_sinpi(float x) { return quickSine(x, 1); }
BUILTIN float __relaxed_cospi(float x) { return quickCosine(x, 1); }

BUILTIN __attribute__((const)) float2 __relaxed___sine_and_cosine(float x) {
  return (float2)(__relaxed_sin(x), __relaxed_cos(x));
}

BUILTIN float __relaxed_sincos(float x, float *cosine) {
  *cosine = __relaxed_cos(x);
  return __relaxed_sin(x);
}
#endif
