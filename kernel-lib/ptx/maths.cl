// The single-precision functions for which a GPU has an instruction that is exact enough. The
// errors are those of NVIDIA's PTX manual. lib/compiler/builtins/library.cpp reads the prefixes.

#include "instructions.h"
#include "real.h"

// OpenCL allows 3 and 2 ulp, and these are within 2.
BUILTIN float __ptx_inexact_sqrt(float x) { return sqrtApprox(x); }
BUILTIN float __ptx_rsqrt(float x) { return rsqrtApprox(x); }

// The native_ functions and relaxed maths may flush subnormal numbers.
#define NATIVE_AND_RELAXED(name, parameters, result)                                               \
  BUILTIN float __ptx_native_##name parameters { return result; }                                  \
  BUILTIN float __ptx_relaxed_##name parameters { return result; }

NATIVE_AND_RELAXED(exp, (float x), ex2Ftz(M_LOG2E_F *x))
NATIVE_AND_RELAXED(exp2, (float x), ex2Ftz(x))
NATIVE_AND_RELAXED(exp10, (float x), ex2Ftz((float)(M_LN10 / M_LN2) * x))
NATIVE_AND_RELAXED(sqrt, (float x), sqrtFtz(x))
NATIVE_AND_RELAXED(rsqrt, (float x), rsqrtFtz(x))
NATIVE_AND_RELAXED(sin, (float x), sinFtz(x))
NATIVE_AND_RELAXED(cos, (float x), cosFtz(x))
NATIVE_AND_RELAXED(tan, (float x), sinFtz(x) * rcpFtz(cosFtz(x)))
NATIVE_AND_RELAXED(powr, (float x, float y), ex2Ftz(lg2Ftz(x) * y))

BUILTIN float __ptx_native_log(float x) { return lg2Ftz(x) * M_LN2_F; }
BUILTIN float __ptx_native_log2(float x) { return lg2Ftz(x); }
BUILTIN float __ptx_native_log10(float x) { return lg2Ftz(x) * (float)(M_LN2 / M_LN10); }
BUILTIN float __ptx_native_recip(float x) { return rcpFtz(x); }
BUILTIN float __ptx_native_divide(float x, float y) { return divFtz(x, y); }

// Near the zeros of logarithms and sines only the absolute error is small, which half_ forbids.
BUILTIN float __ptx_half_exp(float x) { return ex2(x * M_LOG2E_F); }
BUILTIN float __ptx_half_exp2(float x) { return ex2(x); }
BUILTIN float __ptx_half_exp10(float x) { return ex2(x * (float)(M_LN10 / M_LN2)); }
BUILTIN float __ptx_half_sqrt(float x) { return sqrtApprox(x); }
BUILTIN float __ptx_half_rsqrt(float x) { return rsqrtApprox(x); }
BUILTIN float __ptx_half_recip(float x) { return divFull(1, x); }
BUILTIN float __ptx_half_divide(float x, float y) { return divFull(x, y); }

// Outside [1/2, 2], relaxed logarithms may be out by 3 ulp, and the instruction by 4. Inside, its
// error is 2^-22. So it gets only m, for x = 2^e m with m^2 in that range. The natural logarithm has
// smaller places, for which taking that of m^2 halves the error.
HELPER int exponentBits(float x) { return (as_int(x) - as_int(M_SQRT1_2_F)) & ~FRACTION_MASK; }

BUILTIN float __ptx_relaxed_log2(float x) {
  const int e = exponentBits(x);
  return __builtin_elementwise_fma((float)e, 0x1p-23f, lg2Ftz(as_float(as_int(x) - e)));
}

BUILTIN float __ptx_relaxed_log(float x) {
  const int e = exponentBits(x);
  const float m = as_float(as_int(x) - e);
  return __builtin_elementwise_fma(lg2Ftz(m * m), M_LN2_F / 2, e * (0x1p-23f * M_LN2_F));
}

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
