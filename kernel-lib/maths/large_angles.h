// Payne and Hanek's reduction. Of the bits of 2 / pi, those that x shifts far above the point add
// only whole turns, so a short window of them is enough for any x.
#pragma once

#include "arithmetic.h"

#define LARGE_ANGLE BY_PRECISION(0x1p17f, 0x1p26)

// One scalar holds both results. No remainder is tiny or as large as 1, so two bits of its exponent
// are always set, and can carry the number of quarter turns.
#define QUARTERS_SHIFT (BITS - 4)

HELPER Bits pack(real remainder, Bits quarters) {
  return toBits(remainder) ^ quarters << QUARTERS_SHIFT;
}
HELPER real remainderOf(Bits packed) { return fromBits(packed | (Bits)3 << QUARTERS_SHIFT); }
HELPER Bits quartersOf(Bits packed) { return ~packed >> QUARTERS_SHIFT & 3; }

/// 64 bits of 2 / pi, from bit `start` of the table.
HELPER ulong window(uint start) {
  constant ulong *words = twoOverPiBits + start / 64;
  return __builtin_elementwise_fshl(words[0], words[1], (ulong)start);
}

/// For |x| > LARGE_ANGLE.
static OUT_OF_LINE __attribute__((const)) Bits reduceLarge(real x) {
  const ulong significand = (toBits(x) & FRACTION_MASK) | (FRACTION_MASK + 1);
  const int exponent = (int)(toBits(fabs(x)) >> FRACTION_BITS) - BIAS - FRACTION_BITS;
  const uint start = exponent + 62; // the table has 64 zeros before the point

  // `turn` is the fraction of a turn, and `rest` what is left after the nearest quarter.
#if BITS == 32
  ulong turn = significand * window(start) + (significand * (window(start + 64) >> 32) >> 32);
  if (x < 0) turn = -turn;
  const long rest = turn << 2;
  return pack(rest * (M_PI_2 * 0x1p-64), (turn + (1UL << 61)) >> 62);
#else
  typedef unsigned _BitInt(128) Wide;
  Wide turn = ((Wide)(significand * window(start)) << 64) + (Wide)significand * window(start + 64) +
              ((Wide)significand * window(start + 128) >> 64);
  if (x < 0) turn = -turn;
  const _BitInt(128) rest = turn << 2;

  // Three pieces that each convert exactly.
  const double first = (long)(rest >> 75) * 0x1p-53;
  const double second = ((long)(rest >> 22) & ((1L << 53) - 1)) * 0x1p-106;
  const double third = ((long)rest & ((1L << 22) - 1)) * 0x1p-128;
  const double high = first + second, low = first - high + second + third;

  const double product = high * halfPi[0];
  const double error = exactMulAdd(high, halfPi[0], -product) + high * halfPi[1] + low * halfPi[0];
  return pack(product + error, (turn + ((Wide)1 << 125)) >> 126);
#endif
}
