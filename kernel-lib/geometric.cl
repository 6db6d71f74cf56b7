// The geometric functions, for points of -DWIDTH=1 to 4 coordinates.

#include "real.h"

#if WIDTH == 1

typedef real Point;

BUILTIN real dot(Point p, Point q) { return p * q; }
BUILTIN real length(Point p) { return fabs(p); }
BUILTIN Point normalize(Point p) { return fabs(p) > 0 ? copysign((real)1, p) : p; }

#else

typedef real Point __attribute__((ext_vector_type(WIDTH)));

#define FOR_COORDINATES(i, first) _Pragma("unroll") for (int i = first; i < WIDTH; ++i)

BUILTIN real dot(Point p, Point q) {
  real sum = p.x * q.x;
  FOR_COORDINATES(i, 1) sum = mad(p[i], q[i], sum);
  return sum;
}

BUILTIN real length(Point p) {
  const real squares = dot(p, p);
  real result = sqrt(squares);
  if (RARELY(needsRescaling(squares))) {
    p *= rescaling(squares);
    result = sqrt(dot(p, p)) / rescaling(squares);
  }
  return result;
}

BUILTIN Point normalize(Point p) {
  real squares = dot(p, p);
  if (RARELY(needsRescaling(squares))) {
    p *= rescaling(squares);
    const bool hasInfinity = dot(p, p) == INFINITY;
    FOR_COORDINATES(i, 0) {
      const real direction = copysign((real)isInfinite(p[i]), p[i]);
      p[i] = hasInfinity ? direction : p[i];
    }
    squares = dot(p, p);
    squares = squares == 0 ? 1 : squares;
  }
  return p * rsqrt(squares);
}

#endif

BUILTIN real distance(Point p, Point q) { return length(p - q); }

#if WIDTH >= 3
/// Not fused, so that the product of a vector with itself is exactly zero.
BUILTIN Point cross(Point p, Point q) {
  Point product = 0;
  product.xyz = p.yzx * q.zxy - p.zxy * q.yzx;
  return product;
}
#endif

#if BITS == 32
BUILTIN float fast_length(Point p) { return sqrt(dot(p, p)); }
BUILTIN float fast_distance(Point p, Point q) { return fast_length(p - q); }

BUILTIN Point fast_normalize(Point p) {
  const float squares = dot(p, p);
  return p * rsqrt(squares == 0 ? 1 : squares);
}
#endif
