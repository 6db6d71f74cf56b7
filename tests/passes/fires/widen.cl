// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=widen %{compile} | FileCheck '%s' --check-prefix=OFF

// Eight work-items share a vector.
// CHECK: fmul <8 x float>
// OFF: fmul float
// OFF-NOT: <8 x float>
kernel void scale(global float *p) { p[get_global_id(0)] *= 2; }
