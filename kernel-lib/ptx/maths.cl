// The single-precision functions for which a GPU has an instruction that is exact enough. The
// errors are those of NVIDIA's PTX manual. lib/compiler/builtins/library.cpp reads the prefixes.

#include "instructions.h"
#include "real.h"

// OpenCL allows 3, 2 and 3 ulp, and these are within 2.
BUILTIN float __ptx_inexact_sqrt(float x) { return sqrtApprox(x); }
BUILTIN float __ptx_rsqrt(float x) { return rsqrtApprox(x); }
BUILTIN float __ptx_exp2(float x) { return ex2(x); }

// Relaxed maths and the half_ functions may flush subnormal numbers.
#define NATIVE_AND_RELAXED(name, parameters, result)                                               \
  BUILTIN float __ptx_native_##name parameters { return result; }                                  \
  BUILTIN float __ptx_relaxed_##name parameters { return result; }
#define ALSO_HALF(name, parameters, result)                                                        \
  NATIVE_AND_RELAXED(name, parameters, result)                                                     \
  BUILTIN float __ptx_half_##name parameters { return result; }

ALSO_HALF(exp, (float x), ex2Ftz(x *M_LOG2E_F))
ALSO_HALF(exp2, (float x), ex2Ftz(x))
ALSO_HALF(exp10, (float x), ex2Ftz(x *(float)(M_LN10 / M_LN2)))
ALSO_HALF(sqrt, (float x), sqrtFtz(x))
ALSO_HALF(rsqrt, (float x), rsqrtFtz(x))

// Near the zeros of these only the absolute error is small, which is not enough for half_.
NATIVE_AND_RELAXED(log, (float x), lg2Ftz(x) * M_LN2_F)
NATIVE_AND_RELAXED(log2, (float x), lg2Ftz(x))
NATIVE_AND_RELAXED(sin, (float x), sinFtz(x))
NATIVE_AND_RELAXED(cos, (float x), cosFtz(x))
NATIVE_AND_RELAXED(tan, (float x), sinFtz(x) * rcpFtz(cosFtz(x)))
NATIVE_AND_RELAXED(powr, (float x, float y), ex2Ftz(y *lg2Ftz(x)))

BUILTIN float __ptx_native_log10(float x) { return lg2Ftz(x) * (float)(M_LN2 / M_LN10); }
BUILTIN float __ptx_native_recip(float x) { return rcpFtz(x); }
BUILTIN float __ptx_native_divide(float x, float y) { return divFtz(x, y); }
BUILTIN float __ptx_half_recip(float x) { return rcpFtz(x); }
BUILTIN float __ptx_half_divide(float x, float y) { return divFull(x, y); }

BUILTIN __attribute__((const)) float2 __ptx_relaxed___sine_and_cosine(float x) {
  return (float2)(sinFtz(x), cosFtz(x));
}

BUILTIN float __ptx_relaxed_sincos(float x, float *cosine) {
  *cosine = cosFtz(x);
  return sinFtz(x);
}

BUILTIN float __ptx_relaxed_pown(float x, int n) {
  return n == 0 ? 1 : flipSign(__ptx_relaxed_powr(fabs(x), n), n & 1 ? toBits(x) : 0);
}

BUILTIN float __ptx_relaxed_pow(float x, float y) {
  const bool isEven = rint(y / 2) == y / 2;
  return y == 0 ? 1 : flipSign(__ptx_relaxed_powr(fabs(x), y), isEven ? 0 : toBits(x));
}
