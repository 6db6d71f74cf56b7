// The geometric functions in single precision once more, on the approximate square roots. OpenCL's
// limits for them leave room for the error that it allows those.

#include "instructions.h"

#define sqrt sqrtApprox
#define rsqrt rsqrtApprox

#define cross __ptx_cross
#define distance __ptx_distance
#define dot __ptx_dot
#define fast_distance __ptx_fast_distance
#define fast_length __ptx_fast_length
#define fast_normalize __ptx_fast_normalize
#define length __ptx_length
#define normalize __ptx_normalize

#include "../geometric.cl"
