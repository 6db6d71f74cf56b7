// The half_ and native_ functions. Most are the full ones, which are about as short as they can be.

#include "builtin.h"

BUILTIN float __relaxed_sin(float x);
BUILTIN float __relaxed_cos(float x);
BUILTIN float __relaxed_powr(float x, float y);

#define SAME_AS_FULL(name)                                                                         \
  BUILTIN float half_##name(float x) { return name(x); }                                           \
  BUILTIN float native_##name(float x) { return name(x); }

SAME_AS_FULL(exp)
SAME_AS_FULL(exp2)
SAME_AS_FULL(exp10)
SAME_AS_FULL(log)
SAME_AS_FULL(log2)
SAME_AS_FULL(log10)
SAME_AS_FULL(rsqrt)
SAME_AS_FULL(sqrt)

BUILTIN float half_sin(float x) { return sin(x); }
BUILTIN float half_cos(float x) { return cos(x); }
BUILTIN float half_tan(float x) { return tan(x); }
BUILTIN float half_powr(float x, float y) { return powr(x, y); }
BUILTIN float half_divide(float x, float y) { return x / y; }
BUILTIN float half_recip(float x) { return 1 / x; }

BUILTIN float native_sin(float x) { return __relaxed_sin(x); }
BUILTIN float native_cos(float x) { return __relaxed_cos(x); }
BUILTIN float native_tan(float x) { return __relaxed_sin(x) / __relaxed_cos(x); }
BUILTIN float native_powr(float x, float y) { return __relaxed_powr(x, y); }
BUILTIN float native_divide(float x, float y) { return x / y; }
BUILTIN float native_recip(float x) { return 1 / x; }
