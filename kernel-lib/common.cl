// The common functions.

#include "real.h"

BUILTIN real max(real x, real y) { return atLeast(x, y); }
BUILTIN real min(real x, real y) { return atMost(x, y); }
BUILTIN real clamp(real x, real low, real high) { return fmin(fmax(x, low), high); }

BUILTIN real degrees(real radians) { return radians * (real)(180 / M_PI); }
BUILTIN real radians(real degrees) { return degrees * (real)(M_PI / 180); }

BUILTIN real mix(real x, real y, real share) { return mad(y - x, share, x); }
BUILTIN real step(real edge, real x) { return x < edge ? 0 : 1; }

BUILTIN real smoothstep(real edge0, real edge1, real x) {
  const real t = clamp((x - edge0) / (edge1 - edge0), 0, 1);
  return t * t * mad(t, (real)-2, (real)3);
}

BUILTIN real sign(real x) { return isNan(x) ? 0 : x == 0 ? x : copysign((real)1, x); }
