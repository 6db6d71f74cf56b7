// Payne and Hanek's reduction. Of the bits of 2 / pi, those that x shifts far above the point add
// only whole turns, so a window of 192 is enough for any x.

#include "trigonometric.h"

typedef unsigned _BitInt(128) Wide;

/// 64 bits of 2 / pi, from bit `start` of the table.
HELPER ulong window(uint start) {
  constant ulong *words = twoOverPiBits + start / 64;
  return __builtin_elementwise_fshl(words[0], words[1], (ulong)start);
}

double __weft_sine_of_large(double x, uint quarters) {
  if (!isFinite(x)) return x - x;
  const ulong significand = (toBits(x) & FRACTION_MASK) | (FRACTION_MASK + 1);
  const int exponent = (int)(toBits(fabs(x)) >> FRACTION_BITS) - BIAS - FRACTION_BITS;

  // The fraction of a turn, in 128 bits. The table has 64 zeros before the point.
  const uint start = exponent + 62;
  Wide turn = ((Wide)(significand * window(start)) << 64) + (Wide)significand * window(start + 64) +
              ((Wide)significand * window(start + 128) >> 64);
  if (x < 0) turn = -turn;
  quarters += (turn + ((Wide)1 << 125)) >> 126;

  // What is left, with its sign, in quarter turns: three pieces that each convert exactly.
  const _BitInt(128) rest = turn << 2;
  const double first = (long)(rest >> 75) * 0x1p-53;
  const double second = ((long)(rest >> 22) & ((1L << 53) - 1)) * 0x1p-106;
  const double third = ((long)rest & ((1L << 22) - 1)) * 0x1p-128;
  const double high = first + second, low = first - high + second + third;

  const double product = high * halfPi[0];
  const double error = exactMulAdd(high, halfPi[0], -product) + high * halfPi[1] + low * halfPi[0];
  return sineOf(makeAngle(product + error, quarters));
}
