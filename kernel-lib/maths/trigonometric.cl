// Sines, cosines and tangents.

#include "trigonometric.h"

/// Whether x is beyond the reach of `reduce`.
HELPER bool isLarge(real x) { return fabs(x) > BY_PRECISION(0x1p17f, 0x1p26); }

/// Cody and Waite's reduction, with pi / 2 in three parts. All are positive, so -0 stays -0.
HELPER Angle reduce(real x) {
  const Whole k = nearestWhole(x, (real)M_2_PI, 0);
  const real r = exactMulAdd(k.value, -halfPi[0], x);
#if HAS_FMA || BITS == 32
  return makeAngle(mulAdd(k.value, -halfPi[2], exactMulAdd(k.value, -halfPi[1], r)), k.code);
#else
  const real middle = k.value * halfPi[1];
  const real rest = exactMulAdd(k.value, halfPi[1], -middle) + k.value * halfPi[2];
  return makeAngle(r - middle - rest, k.code);
#endif
}

BUILTIN real sin(real x) {
  real result = sineOf(reduce(x));
  if (RARELY(isLarge(x))) result = __weft_sine_of_large(x, 0);
  return result;
}

BUILTIN real cos(real x) {
  real result = cosineOf(reduce(x));
  if (RARELY(isLarge(x))) result = __weft_sine_of_large(x, 1);
  return result;
}

BUILTIN real sincos(real x, real *cosine) {
  const Angle angle = reduce(x);
  real s = sineOf(angle), c = cosineOf(angle);
  if (RARELY(isLarge(x))) {
    s = __weft_sine_of_large(x, 0);
    c = __weft_sine_of_large(x, 1);
  }
  *cosine = c;
  return s;
}

BUILTIN real tan(real x) {
  const Angle angle = reduce(x);
  const bool isOdd = angle.quarters & 1;
  real result = (isOdd ? -angle.cosine : angle.sine) / (isOdd ? angle.sine : angle.cosine);
  if (RARELY(isLarge(x))) result = __weft_sine_of_large(x, 0) / __weft_sine_of_large(x, 1);
  return result;
}

/// The angle of |x| half turns. Taking out the whole turns is exact, however large x is.
HELPER Angle reduceHalfTurns(real x) {
  const real withinTurn = mulAdd(rint(fabs(x) / 2), -2, fabs(x));
  const Whole k = nearestWhole(withinTurn, 2, 0);
  return makeAngle(mulAdd(k.value, -0.5f, withinTurn) * (real)M_PI, k.code);
}

// Adding zero turns -0 into +0, which gives the zeros and poles their specified signs.
BUILTIN real sinpi(real x) { return flipSign(sineOf(reduceHalfTurns(x)) + 0, toBits(x)); }
BUILTIN real cospi(real x) { return cosineOf(reduceHalfTurns(x)) + 0; }
BUILTIN real tanpi(real x) { return sinpi(x) / cospi(x); }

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

BUILTIN float __relaxed_sincos(float x, float *cosine) {
  *cosine = __relaxed_cos(x);
  return __relaxed_sin(x);
}
#endif
