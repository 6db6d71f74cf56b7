// Numbers of 128 bits, for lib/compiler/builtins/wide_numbers.cpp: the arithmetic of `long double`,
// which is IEEE 754's binary128 and is passed as its bits, and the conversions of `long long`.
// Every floating-point result is rounded to nearest.

#include "builtin.h"

typedef unsigned long long Bits; // 128 of them

typedef struct {
  int fractionBits, exponentBits;
} Format;

#define QUAD ((Format){112, 15})
#define SIGN_BIT ((Bits)1 << 127)

HELPER Format formatOf(int bits) {
  const int exponentBits = bits == 16 ? 5 : bits == 32 ? 8 : bits == 64 ? 11 : 15;
  return (Format){bits - 1 - exponentBits, exponentBits};
}

HELPER int biasOf(Format format) { return (1 << (format.exponentBits - 1)) - 1; }
HELPER Bits signOf(Format format) { return (Bits)1 << (format.fractionBits + format.exponentBits); }
HELPER Bits infinityOf(Format format) { return signOf(format) - ((Bits)1 << format.fractionBits); }
HELPER Bits nanOf(Format format) { return signOf(format) - ((Bits)1 << (format.fractionBits - 1)); }

#define QUAD_INFINITY infinityOf(QUAD)
#define QUAD_NAN nanOf(QUAD)

/// `significand * 2^exponent`.
typedef struct {
  Bits significand;
  int exponent;
} Number;

/// With the top bit of its significand set, unless that is zero.
HELPER Number normalised(Bits significand, int exponent) {
  const int zeros = __builtin_clzg(significand | 1);
  return (Number){significand << zeros, exponent - zeros};
}

/// Any bit that is lost sets the lowest one, so that rounding still sees it.
HELPER Bits shiftRight(Bits bits, int count) {
  if (count > 127) return bits != 0;
  return bits >> count | ((bits >> count << count) != bits);
}

/// Of a finite number without its sign.
HELPER Number unpack(Bits magnitude, Format format) {
  const int field = magnitude >> format.fractionBits, biased = field ? field : 1;
  return normalised(magnitude - ((Bits)(biased - 1) << format.fractionBits),
                    biased - biasOf(format) - format.fractionBits);
}

HELPER Bits pack(Bits significand, int exponent, Format format) {
  if (!significand) return 0;
  const Number x = normalised(significand, exponent);
  const int biased = x.exponent + 127 + biasOf(format);
  if (biased > 2 * biasOf(format)) return infinityOf(format);
  const Bits bits = biased < 1 ? shiftRight(x.significand, 1 - biased) : x.significand;
  const Bits kept = bits >> (127 - format.fractionBits), rest = bits << (format.fractionBits + 1);
  // The leading bit and a carry both add to the exponent.
  return ((Bits)(biased < 1 ? 0 : biased - 1) << format.fractionBits) + kept +
         ((rest | (kept & 1)) > SIGN_BIT);
}

OUT_OF_LINE Bits __weft_wide_add(Bits a, Bits b) {
  const bool isOrdered = (a & ~SIGN_BIT) >= (b & ~SIGN_BIT), subtracts = (a ^ b) & SIGN_BIT;
  const Bits sign = (isOrdered ? a : b) & SIGN_BIT;
  const Bits large = (isOrdered ? a : b) & ~SIGN_BIT, small = (isOrdered ? b : a) & ~SIGN_BIT;
  if (large > QUAD_INFINITY || (small == QUAD_INFINITY && subtracts)) return QUAD_NAN;
  if (large == small && subtracts) return 0;
  if (large == QUAD_INFINITY || !small) return sign | large;

  const Number x = unpack(large, QUAD), y = unpack(small, QUAD);
  const Bits first = x.significand >> 1;
  const Bits second = shiftRight(y.significand, x.exponent - y.exponent + 1);
  return sign | pack(subtracts ? first - second : first + second, x.exponent + 1, QUAD);
}

OUT_OF_LINE Bits __weft_wide_multiply(Bits a, Bits b) {
  const Bits sign = (a ^ b) & SIGN_BIT;
  a &= ~SIGN_BIT, b &= ~SIGN_BIT;
  if (a > QUAD_INFINITY || b > QUAD_INFINITY) return QUAD_NAN;
  if (a == QUAD_INFINITY || b == QUAD_INFINITY) return a && b ? sign | QUAD_INFINITY : QUAD_NAN;

  const Number x = unpack(a, QUAD), y = unpack(b, QUAD);
  const Bits xHigh = x.significand >> 64, xLow = (ulong)x.significand;
  const Bits yHigh = y.significand >> 64, yLow = (ulong)y.significand;
  const Bits low = xLow * yLow, first = xHigh * yLow + (low >> 64);
  const Bits second = xLow * yHigh + (ulong)first;
  const Bits high = xHigh * yHigh + (first >> 64) + (second >> 64);
  return sign | pack(high | ((ulong)(second | low) != 0), x.exponent + y.exponent + 128, QUAD);
}

OUT_OF_LINE Bits __weft_wide_divide(Bits a, Bits b) {
  const Bits sign = (a ^ b) & SIGN_BIT;
  a &= ~SIGN_BIT, b &= ~SIGN_BIT;
  if (a > QUAD_INFINITY || b > QUAD_INFINITY || (a == b && (!a || a == QUAD_INFINITY)))
    return QUAD_NAN;
  if (a == QUAD_INFINITY || !b) return sign | QUAD_INFINITY;
  if (b == QUAD_INFINITY) return sign;

  const Number x = unpack(a, QUAD), y = unpack(b, QUAD);
  const int steps = 116;
  const Bits divisor = y.significand >> 1;
  Bits remainder = x.significand >> 1, quotient = 0;
#pragma nounroll
  for (int step = 0; step < steps; ++step) {
    const bool fits = remainder >= divisor;
    quotient = quotient << 1 | fits;
    remainder = (fits ? remainder - divisor : remainder) << 1;
  }
  return sign | pack(quotient | (remainder != 0), x.exponent - y.exponent - (steps - 1), QUAD);
}

/// One bit, as in LLVM's predicates: 1 for equal, 2 for greater, 4 for less and 8 for unordered.
OUT_OF_LINE int __weft_wide_compare(Bits a, Bits b) {
  const long long x = a & ~SIGN_BIT, y = b & ~SIGN_BIT;
  if ((Bits)x > QUAD_INFINITY || (Bits)y > QUAD_INFINITY) return 8;
  const long long left = a & SIGN_BIT ? -x : x, right = b & SIGN_BIT ? -y : y;
  return left == right ? 1 : left > right ? 2 : 4;
}

/// Between floating-point formats of 16, 32, 64 or 128 bits.
OUT_OF_LINE Bits __weft_wide_convert(Bits bits, int fromBits, int toBits) {
  const Format from = formatOf(fromBits), to = formatOf(toBits);
  const Bits sign = bits & signOf(from) ? signOf(to) : 0, magnitude = bits & (signOf(from) - 1);
  if (magnitude >= infinityOf(from))
    return sign | (magnitude == infinityOf(from) ? infinityOf(to) : nanOf(to));
  const Number x = unpack(magnitude, from);
  return sign | pack(x.significand, x.exponent, to);
}

OUT_OF_LINE Bits __weft_wide_from_integer(Bits integer, int isSigned, int toBits) {
  const bool isNegative = isSigned && integer & SIGN_BIT;
  const Format to = formatOf(toBits);
  return (isNegative ? signOf(to) : 0) | pack(isNegative ? -integer : integer, 0, to);
}

/// Rounds towards zero. A number that is too large gives some integer.
OUT_OF_LINE Bits __weft_wide_to_integer(Bits bits) {
  const Number x = unpack(bits & ~SIGN_BIT, QUAD);
  const Bits magnitude = x.exponent < -127 || x.exponent > 0 ? 0 : x.significand >> -x.exponent;
  return bits & SIGN_BIT ? -magnitude : magnitude;
}

// Between integers of 128 bits and the other floating-point types. `long long` is nearly always
// meant as 64 bits, so that case is inline, where the optimiser can often prove it.

#define FROM_INTEGER(real, RealBits)                                                               \
  real __weft_wide_integer_to_##real(Bits integer, int isSigned) {                                 \
    if (RARELY(integer != (isSigned ? (Bits)(long)integer : (ulong)integer)))                      \
      return as_##real((RealBits)__weft_wide_from_integer(integer, isSigned, 8 * sizeof(real)));   \
    return isSigned ? (real)(long)integer : (real)(ulong)integer;                                  \
  }
FROM_INTEGER(float, uint)
FROM_INTEGER(double, ulong)

Bits __weft_wide_double_to_integer(double x) {
  if (RARELY(!(__builtin_fabs(x) < 0x1p63)))
    return __weft_wide_to_integer(__weft_wide_convert(as_ulong(x), 64, 128));
  return (long)x;
}
