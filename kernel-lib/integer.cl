// The integer functions, for the type that -DBITS and -DIS_SIGNED choose.

#include "builtin.h"

#if IS_SIGNED
#define SIGNEDNESS signed
#else
#define SIGNEDNESS unsigned
#endif

#if BITS == 8
#define BASE char
typedef SIGNEDNESS short Wide;
#elif BITS == 16
#define BASE short
typedef SIGNEDNESS int Wide;
#elif BITS == 32
#define BASE int
typedef SIGNEDNESS long Wide;
#else
#define BASE long
#endif

typedef unsigned BASE Unsigned;
#if IS_SIGNED
typedef BASE Integer; // `signed char` is another type than `char`, with another mangling
#else
typedef Unsigned Integer;
#endif

#define HIGHEST ((Integer)((Unsigned) - 1 >> IS_SIGNED))
#define LOWEST ((Integer)~HIGHEST)

BUILTIN Integer max(Integer x, Integer y) { return __builtin_elementwise_max(x, y); }
BUILTIN Integer min(Integer x, Integer y) { return __builtin_elementwise_min(x, y); }
BUILTIN Integer clamp(Integer x, Integer low, Integer high) { return min(max(x, low), high); }

BUILTIN Unsigned abs(Integer x) { return x < 0 ? -(Unsigned)x : x; }
BUILTIN Unsigned abs_diff(Integer x, Integer y) { return (Unsigned)max(x, y) - min(x, y); }

BUILTIN Integer add_sat(Integer x, Integer y) { return __builtin_elementwise_add_sat(x, y); }
BUILTIN Integer sub_sat(Integer x, Integer y) { return __builtin_elementwise_sub_sat(x, y); }

// x + y = 2 (x & y) + (x ^ y) = 2 (x | y) - (x ^ y)
BUILTIN Integer hadd(Integer x, Integer y) { return (x & y) + ((x ^ y) >> 1); }
BUILTIN Integer rhadd(Integer x, Integer y) { return (x | y) - ((x ^ y) >> 1); }

BUILTIN Integer clz(Integer x) { return __builtin_clzg((Unsigned)x, BITS); }
BUILTIN Integer ctz(Integer x) { return __builtin_ctzg((Unsigned)x, BITS); }
BUILTIN Integer popcount(Integer x) { return __builtin_popcountg((Unsigned)x); }
BUILTIN Integer rotate(Integer x, Integer count) { return __builtin_elementwise_fshl(x, x, count); }

#if BITS < 64

BUILTIN Integer mul_hi(Integer x, Integer y) { return (Wide)((Wide)x * y) >> BITS; }

BUILTIN Integer mad_sat(Integer x, Integer y, Integer z) {
  const Wide exact = (Wide)x * y + z;
  return exact < LOWEST ? LOWEST : exact > HIGHEST ? HIGHEST : exact;
}

BUILTIN Wide upsample(Integer high, Unsigned low) { return (ulong)high << BITS | low; }

#else

/// From products of 32-bit halves, which vector units have.
BUILTIN Integer mul_hi(Integer x, Integer y) {
  const ulong x0 = (uint)x, x1 = (ulong)x >> 32, y0 = (uint)y, y1 = (ulong)y >> 32;
  const ulong first = x1 * y0 + (x0 * y0 >> 32);
  const ulong second = x0 * y1 + (uint)first;
  const ulong high = x1 * y1 + (first >> 32) + (second >> 32);
  // A negative factor was read as 2^64 more than it is.
  return high - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}

BUILTIN Integer mad_sat(Integer x, Integer y, Integer z) {
  const Integer low = (ulong)x * y + z;
  const bool carry = (ulong)low < (ulong)z;
  const Integer high = mul_hi(x, y) + carry - (z < 0);
  const bool fits = high == (low < 0 ? -1 : 0);
  return fits ? low : high < 0 ? LOWEST : HIGHEST;
}

#endif

BUILTIN Integer mad_hi(Integer x, Integer y, Integer z) { return (Unsigned)mul_hi(x, y) + z; }

#if BITS == 32
// Beyond 24 bits the result is up to the implementation, and the whole product is the cheapest.
BUILTIN Integer mul24(Integer x, Integer y) { return (uint)x * y; }
BUILTIN Integer mad24(Integer x, Integer y, Integer z) { return (uint)x * y + z; }
#endif
