// Inverse sines, cosines and tangents. Each helper gives its angle in the unit of which `halfTurn`
// make half a turn: pi for radians, or 1 for the functions whose names end in `pi`.

#include "arithmetic.h"

/// x + x^3 series, in the unit.
HELPER real oddSeries(real x, real z, real series, double halfTurn) {
  if (halfTurn == M_PI) return mulAdd(x * z, series, x);
  return mulAdd(x, (real)M_1_PI, x * mulAdd(z * series, (real)M_1_PI, oneOverPiLow));
}

/// asin a up to a = 1/2. Beyond that it is asin sqrt((1 - a) / 2), which is half of acos a.
HELPER real foldedArcsine(real a, double halfTurn) {
  const bool isFolded = a > 0.5f;
  const real z = isFolded ? mulAdd(a, -0.5f, 0.5f) : a * a;
  return oddSeries(isFolded ? root(z) : a, z, POLYNOMIAL(z, asinSeries), halfTurn);
}

HELPER real arcsine(real x, double halfTurn) {
  const real angle = foldedArcsine(fabs(x), halfTurn);
  return copysign(fabs(x) > 0.5f ? mulAdd(angle, -2, halfTurn / 2) : angle, x);
}

HELPER real arccosine(real x, double halfTurn) {
  const real angle = copysign(foldedArcsine(fabs(x), halfTurn), x);
  const real folded = mulAdd(angle, 2, x < 0 ? (real)halfTurn : 0);
  return fabs(x) > 0.5f ? folded : (real)(halfTurn / 2) - angle;
}

/// For 0 <= t <= 1.
HELPER real smallArctangent(real t, double halfTurn) {
  return oddSeries(t, t * t, POLYNOMIAL(t * t, atanSeries), halfTurn);
}

HELPER real arctangent(real x, double halfTurn) {
  const real a = fabs(x), angle = smallArctangent(a > 1 ? inverseOfLarge(a) : a, halfTurn);
  // In one float, pi / 2 would be out by most of the result's last place.
  const real complement = halfTurn == M_PI ? halfPi[0] - (angle - halfPi[1]) : 0.5f - angle;
  return copysign(a > 1 ? complement : angle, x);
}

HELPER real angleOfPoint(real y, real x, double halfTurn) {
  const bool isSteep = fabs(y) > fabs(x);
  const real smaller = isSteep ? fabs(x) : fabs(y), larger = isSteep ? fabs(y) : fabs(x);
  real angle = smallArctangent(looseQuotient(smaller, larger), halfTurn);
  // Two zeros or two infinities have no quotient.
  angle = smaller != larger ? angle : larger == 0 ? 0 : (real)(halfTurn / 4);
  angle = isSteep ? (real)(halfTurn / 2) - angle : angle;
  return copysign(hasSignBit(x) ? (real)halfTurn - angle : angle, y);
}

BUILTIN real asin(real x) { return arcsine(x, M_PI); }
BUILTIN real acos(real x) { return arccosine(x, M_PI); }
BUILTIN real atan(real x) { return arctangent(x, M_PI); }
BUILTIN real atan2(real y, real x) { return angleOfPoint(y, x, M_PI); }

BUILTIN real asinpi(real x) { return arcsine(x, 1); }
BUILTIN real acospi(real x) { return arccosine(x, 1); }
BUILTIN real atanpi(real x) { return arctangent(x, 1); }
BUILTIN real atan2pi(real y, real x) { return angleOfPoint(y, x, 1); }
