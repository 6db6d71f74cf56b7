// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=plan-interleave %{compile} | FileCheck '%s' --check-prefix=OFF

// A step of short code has several vectors.
// CHECK-COUNT-2: fmul <8 x float>
// OFF: fmul <8 x float>
// OFF-NOT: fmul
kernel void scale(global float *p) { p[get_global_id(0)] *= 2; }
