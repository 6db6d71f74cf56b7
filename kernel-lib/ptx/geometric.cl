// The fast_ geometric functions, for vectors of -DWIDTH=1 to 4 floats.

#include "instructions.h"

#if WIDTH == 1
typedef float Point;
#else
typedef float Point __attribute__((ext_vector_type(WIDTH)));
#endif

BUILTIN float __ptx_fast_length(Point p) { return sqrtApprox(dot(p, p)); }
BUILTIN float __ptx_fast_distance(Point p, Point q) { return __ptx_fast_length(p - q); }

BUILTIN Point __ptx_fast_normalize(Point p) {
  const float squares = dot(p, p);
  return p * rsqrtApprox(squares == 0 ? 1 : squares);
}
