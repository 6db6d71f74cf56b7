// mad, and fma, which must round once even where the hardware cannot.

#include "real.h"

BUILTIN real mad(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

#if HAS_FMA

BUILTIN real fma(real a, real b, real c) { return __builtin_elementwise_fma(a, b, c); }

#elif BITS == 32

/// The product is exact in double. An inexact sum is moved to whichever neighbour of the exact one
/// is odd, which keeps the second rounding from going wrong (Boldo and Melquiond's round-to-odd).
BUILTIN float fma(float a, float b, float c) {
  const double product = (double)a * b, sum = product + c;
  const double ofProduct = sum - c;
  const double error = (product - ofProduct) + (c - (sum - ofProduct));
  const ulong odd = (as_ulong(sum) - ((error < 0) != (sum < 0))) | 1;
  return error < 0 || error > 0 ? as_double(odd) : sum;
}

#else

typedef unsigned _BitInt(128) Wide;

/// magnitude 2^exponent
typedef struct {
  Wide magnitude;
  int exponent;
} Exact;

HELPER Exact unpack(double x) {
  int exponent;
  const long magnitude = frexp(fabs(x), &exponent) * 0x1p53;
  return (Exact){magnitude, exponent - 53};
}

/// The magnitude for an exponent that is no lower. The last bit is set if any were shifted out.
HELPER Wide atExponent(Exact x, int exponent) {
  const int shift = min(exponent - x.exponent, 127);
  const Wide kept = x.magnitude >> shift;
  return kept | (kept << shift != x.magnitude);
}

/// For a magnitude between 1 and 2^127.
HELPER double roundToDouble(Exact x) {
  const int headroom = __builtin_clzg(x.magnitude) - 1;
  x = (Exact){x.magnitude << headroom, x.exponent - headroom};
  const int lastPlace = max(x.exponent + 127 - 53, -1074);
  const long quarters = atExponent(x, lastPlace - 2);
  const bool roundsUp = (quarters & 3) == 3 || (quarters & 7) == 6;
  return ldexp((double)((quarters >> 2) + roundsUp), lastPlace);
}

static OUT_OF_LINE __attribute__((const)) double fmaInIntegers(double a, double b, double c) {
  if (a == 0 || b == 0 || !isFinite(a) || !isFinite(b)) return a * b + c;
  if (!isFinite(c)) return c + c;
  if (c == 0) return a * b;

  // Both terms start near bit 125, so the only bits that aligning them drops cannot matter.
  const Exact x = unpack(a), y = unpack(b), z = unpack(c);
  const Exact product = {x.magnitude * y.magnitude << 20, x.exponent + y.exponent - 20};
  const Exact addend = {z.magnitude << 73, z.exponent - 73};
  const int exponent = max(product.exponent, addend.exponent);
  const _BitInt(128) first = atExponent(product, exponent), second = atExponent(addend, exponent);
  const _BitInt(128) sum = ((a < 0) != (b < 0) ? -first : first) + (c < 0 ? -second : second);
  if (sum == 0) return 0;
  const double magnitude = roundToDouble((Exact){sum < 0 ? -sum : sum, exponent});
  return sum < 0 ? -magnitude : magnitude;
}

BUILTIN double fma(double a, double b, double c) { return fmaInIntegers(a, b, c); }

#endif
