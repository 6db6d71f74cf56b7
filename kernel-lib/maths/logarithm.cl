// Logarithms.

#include "logarithm.h"

/// For any x. Where the logarithm is infinite or NaN, so is `e`, which carries it to the result.
HELPER Split split(real x) {
  Split result = splitNormal(x);
  const Bits lowest = toBits(SMALLEST_NORMAL);
  if (RARELY(toBits(x) - lowest >= toBits(INFINITY) - lowest)) {
    result = splitNormal(x * twoTo(FRACTION_BITS));
    const real ifSubnormal = result.e - FRACTION_BITS, otherwise = logOfSpecial(x);
    result.e = x > 0 && x < INFINITY ? ifSubnormal : otherwise;
  }
  return result;
}

HELPER real log2OfSplit(Split x) {
  const Tail t = tail(x.f);
  return mulAdd(x.f, (real)M_LOG2E, mulAdd(t.left * t.right, (real)M_LOG2E, x.e));
}

BUILTIN real log(real x) { return logOfSplit(split(x)); }
BUILTIN real log2(real x) { return log2OfSplit(split(x)); }

BUILTIN real log10(real x) {
  const Split parts = split(x);
  const Tail t = tail(parts.f);
  real low = mulAdd(t.left * t.right, (real)M_LOG10E, parts.e * log10Of2Low);
  low = mulAdd(parts.f, log10OfELow, low);
  return mulAdd(parts.e, log10Of2High, mulAdd(parts.f, (real)M_LOG10E, low));
}

BUILTIN real log1p(real x) {
  const bool isHuge = x > HUGE_ARGUMENT;
  const real result = copysign(log1pModerate(isHuge ? x / 16 : x, isHuge ? 4 : 0), x);
  return x > -1 && x < INFINITY ? result : logOfSpecial(1 + x);
}

#if BITS == 32
// Relaxed maths has no infinite or NaN arguments, and may take subnormal numbers for zero.
BUILTIN float __relaxed_log(float x) {
  return x < FLT_MIN ? -INFINITY : logOfSplit(splitNormal(x));
}
BUILTIN float __relaxed_log2(float x) {
  return x < FLT_MIN ? -INFINITY : log2OfSplit(splitNormal(x));
}
#endif
