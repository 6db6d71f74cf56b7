// The steps that the maths functions are made of, with and without -DHAS_FMA, and with -DON_CARD.
#pragma once

#include "coefficients.h"

/// a b + c, rounded once or twice, whichever is faster.
HELPER real mulAdd(real a, real b, real c) {
#if HAS_FMA
  return __builtin_elementwise_fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// a b + c where the two nearly cancel, so that the product must not be rounded first.
HELPER real exactMulAdd(real a, real b, real c) {
#if HAS_FMA
  return __builtin_elementwise_fma(a, b, c);
#elif BITS == 32
  return (double)a * b + c;
#else
  // Products of half-length numbers are exact, as in Dekker's multiplication.
  const Bits upperHalf = ~(Bits)0 << 27;
  const real aHigh = fromBits(toBits(a) & upperHalf), aLow = a - aHigh;
  const real bHigh = fromBits(toBits(b) & upperHalf), bLow = b - bHigh;
  return c + aHigh * bHigh + aHigh * bLow + aLow * bHigh + aLow * bLow;
#endif
}

/// 1 / b within 1 ulp, where both are normal numbers; and for any b above 1, if tiny means zero.
HELPER real inverse(real b);
HELPER real inverseOfLarge(real b);
/// a / b within little more than half an ulp, where `inverse` takes b and the result is finite.
HELPER real quotient(real a, real b);
/// a / b within 2 ulp, for any numbers.
HELPER real looseQuotient(real a, real b);
/// The square root of zero or of a finite number far above the subnormal ones, within little more
/// than half an ulp. It is NaN for a negative number.
HELPER real root(real x);
/// For 0 <= a < 2^WHOLE_QUOTIENT_BITS b: the whole number below a / b, or the next.
HELPER real wholeQuotient(real a, real b);
#define WHOLE_QUOTIENT_BITS 20

#if ON_CARD
#include "../ptx/steps.h"
#else
HELPER real inverse(real b) { return 1 / b; }
HELPER real inverseOfLarge(real b) { return 1 / b; }
HELPER real quotient(real a, real b) { return a / b; }
HELPER real looseQuotient(real a, real b) { return a / b; }
HELPER real root(real x) { return sqrt(x); }
HELPER real wholeQuotient(real a, real b) { return trunc(a / b); }
#endif

/// A number with more digits than `real` has, as a sum.
typedef struct {
  real high, low;
} Extended;

/// Horner's rule over every `step`th coefficient from `first`.
HELPER real horner(real x, constant real *coefficients, int count, int first, int step) {
  int i = first + (count - 1 - first) / step * step;
  real sum = coefficients[i];
#pragma unroll
  for (i -= step; i >= first; i -= step) sum = mulAdd(sum, x, coefficients[i]);
  return sum;
}

/// A long polynomial is summed in two independent chains, which halves its latency. The two lowest
/// terms, whose rounding errors count most, are added last.
HELPER real polynomial(real x, constant real *coefficients, int count) {
  if (count < 8) return horner(x, coefficients, count, 0, 1);
  const real upper =
      mulAdd(horner(x * x, coefficients, count, 3, 2), x, horner(x * x, coefficients, count, 2, 2));
  return mulAdd(mulAdd(upper, x, coefficients[1]), x, coefficients[0]);
}

/// coefficients[0] + coefficients[1] x + ..., for an array in coefficients.h.
#define POLYNOMIAL(x, coefficients) polynomial(x, coefficients, sizeof(coefficients) / sizeof(real))

/// A whole number in two forms, neither of which took a conversion.
typedef struct {
  real value;
  Bits code; ///< `value + offset` in the lower bits, with rubbish above them.
} Whole;

/// Its last place is 1, so adding it rounds a number and leaves that in the sum's lower bits.
#define SHIFTER (3 * twoTo(FRACTION_BITS - 1))

/// The whole number nearest to `x * factor`, which must be below 2^(FRACTION_BITS - 1).
HELPER Whole nearestWhole(real x, real factor, int offset) {
  const real shifter = SHIFTER + offset;
  const real sum = mulAdd(x, factor, shifter);
  return (Whole){sum - shifter, toBits(sum)};
}

/// The power of two whose biased exponent is in the lower bits of `code`.
HELPER real fromExponent(Bits code) { return fromBits(code << FRACTION_BITS); }

/// x 2^n, where `code` holds n + 2 BIAS. Two factors cover twice the range of one, and the result
/// is still rounded only once, when it is subnormal or overflows.
HELPER real scaleWidely(real x, Bits code) {
  const real first = fromExponent(code >> 1);
  return x * first * fromBits((code << FRACTION_BITS) - toBits(first));
}
