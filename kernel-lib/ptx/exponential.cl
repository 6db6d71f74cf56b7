// The exponentials in single precision, on the instruction for 2^x, which is within 2 ulp.

#include "../maths/arithmetic.h"

/// 2^(x (high + low) - halvings), for positive factors.
///
/// The instruction gets what is left after a whole power k. Within the range of normal numbers that
/// is below 1, so its two roundings add less than 0.7 ulp. Beyond it k stays at its end, and the
/// rest takes the product to infinity or zero.
HELPER float powerOfTwo(float x, float high, float low, int halvings) {
  const float lowest = halvings - 126, count = 253;
  const float place = saturate(mulAdd(x, high / count, -lowest / count));
  const float code = mulAdd(place, count, SHIFTER + 1), k = code - (SHIFTER + 1 - lowest);
  return ex2Ftz(mulAdd(x, low, mulAdd(x, high, -k))) * fromExponent(toBits(code));
}

#define POWER(x, log2OfBase, halvings)                                                             \
  powerOfTwo(x, (float)(log2OfBase), (float)((log2OfBase) - (float)(log2OfBase)), halvings)

BUILTIN float __ptx_exp(float x) { return POWER(x, M_LOG2E, 0); }
BUILTIN float __ptx_exp10(float x) { return POWER(x, M_LN10 / M_LN2, 0); }
BUILTIN float __ptx_exp2(float x) { return ex2(x); }

BUILTIN float __ptx_cosh(float x) {
  const float rising = POWER(fabs(x), M_LOG2E, 1);
  return mulAdd(rcpFtz(rising), 0.25f, rising);
}
