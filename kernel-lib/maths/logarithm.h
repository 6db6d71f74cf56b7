// ln x = e ln 2 + ln(1 + f), where x = 2^e (1 + f) and 1 + f is within a factor of sqrt(2) of 1.
#pragma once

#include "arithmetic.h"

typedef struct {
  real e, f;
} Split;

/// For a positive normal number.
HELPER Split splitNormal(real x) {
  const Bits lowest = toBits((real)M_SQRT1_2);
#if BITS == 32
  const Bits shifted = toBits(x) - lowest;
  const real e = (int)shifted >> FRACTION_BITS;
#else
  // AVX2 can neither convert 64-bit integers nor shift them with their sign.
  const Bits shifted = toBits(x) + (toBits(1) - lowest);
  const real shifter = twoTo(FRACTION_BITS);
  const real e = fromBits(shifted >> FRACTION_BITS | toBits(shifter)) - (shifter + BIAS);
#endif
  return (Split){e, fromBits((shifted & FRACTION_MASK) + lowest) - 1};
}

/// For a positive finite number.
HELPER Split splitFinite(real x) {
  const bool isSubnormal = x < SMALLEST_NORMAL;
  Split split = splitNormal(x * (isSubnormal ? twoTo(FRACTION_BITS) : 1));
  split.e -= isSubnormal ? FRACTION_BITS : 0;
  return split;
}

/// The logarithm, in any base, of what is not a positive finite number.
HELPER real logOfSpecial(real x) { return x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN; }

/// ln(1 + f) - f, as a product that the caller can fuse with an addition.
typedef struct {
  real left, right;
} Tail;

/// With s = f / (2 + f), ln(1 + f) is 2 atanh s, whose series is short, and 2 s is f - s f.
HELPER Tail tailByDivision(real f) {
  const real s = quotient(f, 2 + f), z = s * s;
  return (Tail){s, mulAdd(z, POLYNOMIAL(z, logSeries), -f)};
}

/// In float, the longer series in f itself is still cheaper than a division.
HELPER Tail tail(real f) {
#if BITS == 32
  return (Tail){f * f, POLYNOMIAL(f, logDirectSeries)};
#else
  return tailByDivision(f);
#endif
}

HELPER real logOfSplit(Split x) {
  const Tail t = tail(x.f);
  return mulAdd(x.e, (real)M_LN2, mulAdd(t.left, t.right, x.f));
}

/// ln x with about seven more bits than `real` has, for a positive finite x.
HELPER Extended extendedLog(real x) {
  const Split split = splitFinite(x);
  const real e = split.e, f = split.f;
  const real r = inverse(2 + f), s = f * r;
  const real sError = exactMulAdd(-s, f, mulAdd(s, -2, f)) * r;

  // 2 atanh s = 2 s + cube (c + z (...)). The first two terms are summed without loss.
  const real z = s * s, cube = s * z, c = extendedLogSeries[0];
  const real head = mulAdd(cube, c, 2 * s);
  real low = exactMulAdd(cube, c, 2 * s - head);
  low = mulAdd(sError, mulAdd(z, 2, 2), low);
  low = mulAdd(e, ln2Low, low);
  const int count = sizeof(extendedLogSeries) / sizeof(real);
  low = mulAdd(cube * z, polynomial(z, extendedLogSeries + 1, count - 1), low);

  const real high = mulAdd(e, ln2High, head);
  return (Extended){high, mulAdd(e, ln2High, -high) + head + low};
}

/// ln(1 + x) + doublings ln 2, for -1 < x < 2^(BIAS - 1).
HELPER real log1pModerate(real x, real doublings) {
  // f comes from x itself, since 1 + x has lost digits.
  const Bits shifted = toBits(1 + x) - toBits((real)M_SQRT1_2);
  const real scale = fromBits(toBits(1) - (shifted & ~FRACTION_MASK));
  const real f = mulAdd(x, scale, scale - 1), e = splitNormal(1 + x).e + doublings;
  const Tail t = tailByDivision(f);
  return mulAdd(e, ln2High, f) + mulAdd(t.left, t.right, e * ln2Low);
}

/// Beside numbers above this, 1 is negligible. Their logarithms are taken after a division by 16.
#define HUGE_ARGUMENT twoTo(FRACTION_BITS + 8)
