// One floating-point type, chosen by -DBITS=32 or 64, for code that is written once for both.
// Its literals are floats, which either type holds exactly, or are cast to `real`.
#pragma once

#include "builtin.h"

#if BITS == 32
typedef float real;
typedef uint Bits;
typedef int SignedBits;
#define FRACTION_BITS 23
#define BIAS 127
#define SMALLEST_NORMAL FLT_MIN
#define BY_PRECISION(forFloat, forDouble) (forFloat)
#else
typedef double real;
typedef ulong Bits;
typedef long SignedBits;
#define FRACTION_BITS 52
#define BIAS 1023
#define SMALLEST_NORMAL DBL_MIN
#define BY_PRECISION(forFloat, forDouble) (forDouble)
#endif

#define SIGN_BIT ((Bits)1 << (BITS - 1))
#define FRACTION_MASK (((Bits)1 << FRACTION_BITS) - 1)

HELPER Bits toBits(real x) { return __builtin_astype(x, Bits); }
HELPER real fromBits(Bits bits) { return __builtin_astype(bits, real); }

/// 2^n, for n in the range of normal numbers.
HELPER real twoTo(int n) { return fromBits((Bits)(n + BIAS) << FRACTION_BITS); }

HELPER bool isNan(real x) { return x != x; }
HELPER bool isInfinite(real x) { return fabs(x) == INFINITY; }
HELPER bool isFinite(real x) { return fabs(x) < INFINITY; }
HELPER bool hasSignBit(real x) { return (SignedBits)toBits(x) < 0; }

/// `x`, negated if `sign` has its top bit set.
HELPER real flipSign(real x, Bits sign) { return fromBits(toBits(x) ^ (sign & SIGN_BIT)); }

// Unlike fmin and fmax, these keep a NaN in `x`, and are one instruction on x86.
HELPER real atMost(real x, real limit) { return limit < x ? limit : x; }
HELPER real atLeast(real x, real limit) { return limit > x ? limit : x; }

/// Whether the root of a sum of squares would have suffered from overflow or underflow.
HELPER bool needsRescaling(real squares) {
  return !(squares >= SMALLEST_NORMAL * twoTo(FRACTION_BITS + 1) && squares < INFINITY);
}

/// A power of two for up to four numbers whose squares need rescaling, after which they do not.
HELPER real rescaling(real squares) {
  return squares < 1 ? BY_PRECISION(0x1p100f, 0x1p600) : BY_PRECISION(0x1p-66f, 0x1p-514);
}
