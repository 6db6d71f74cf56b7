// The gamma function and its logarithm: by recurrence from near 1 for small arguments, and by
// Stirling's series for large ones, with reflection if they are negative.

#include "exponential.h"
#include "logarithm.h"

#define STIRLING_FROM 12

/// Gamma(x) is `product` / (1 + excess) for x > 1/2, and 1 / (`product` (1 + excess)) below.
typedef struct {
  real product, excess;
} Recurrence;

/// Steps from Gamma(1 + r), with |r| <= 1/2. Every factor is exact, and so the factorials are.
HELPER Recurrence recur(real x) {
  const real whole = rint(x), r = x - whole;
  real product = 1;
  for (real n = fmin(whole, (real)1); n < fmax(whole, (real)1); n += 1) product *= r + n;
  return (Recurrence){product, r * POLYNOMIAL(r, inverseGammaSeries)};
}

/// ln Gamma(a) less (a - 1/2) ln a - a + ln(2 pi) / 2.
HELPER real stirlingCorrection(real a) { return POLYNOMIAL(inverseOfLarge(a * a), stirlingSeries) * inverseOfLarge(a); }

HELPER bool isPole(real x) { return x <= 0 && x == rint(x); }

BUILTIN real tgamma(real x) {
  if (isPole(x)) return x == 0 ? copysign((real)INFINITY, x) : NAN;
  if (fabs(x) < STIRLING_FROM) {
    const Recurrence small = recur(x);
    if (x > 0.5f) return quotient(small.product, 1 + small.excess);
    return looseQuotient(inverse(1 + small.excess), small.product);
  }
  // Gamma(a) = sqrt(2 pi / a) e^(a (ln a - 1) + correction), and Gamma(-a) follows by reflection.
  const real a = atMost(fabs(x), BY_PRECISION(50, 200));
  Extended logarithm = extendedLog(a);
  logarithm.high -= 1;
  logarithm.low += stirlingCorrection(a) * inverse(a);
  const real factor = root(quotient((real)(2 * M_PI), a));
  return expOfProduct(copysign(a, x), logarithm, x < 0 ? quotient(factor, 2 * sinpi(x)) : factor);
}

BUILTIN real lgamma(real x) {
  const real a = fabs(x);
  if (isPole(x) || a == INFINITY) return INFINITY;
  // Both ways take one logarithm, and the reflection a second.
  const bool isSmall = a < STIRLING_FROM;
  const Recurrence small = recur(isSmall ? x : 1);
  const real logarithm = log(isSmall ? fabs(small.product) : a);
  if (isSmall) return (x > 0.5f ? logarithm : -logarithm) - log1pModerate(small.excess, 0);
  const real large = mulAdd(a - 0.5f, logarithm - 1, stirlingConstant + stirlingCorrection(a));
  if (!(x < 0)) return large;
  return logOfSplit(splitNormal(quotient((real)M_PI, fabs(sinpi(x))))) - logarithm - large;
}

BUILTIN real lgamma_r(real x, int *sign) {
  *sign = isPole(x) ? 0 : x < 0 && sinpi(x) < 0 ? -1 : 1;
  return lgamma(x);
}
