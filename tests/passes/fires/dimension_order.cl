// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 8,8 --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=dimension-order %{compile} | FileCheck '%s' --check-prefix=OFF

// The lanes run along dimension 1, where their elements are neighbours.
// CHECK-NOT: store float
// CHECK: store <8 x float>
// OFF-NOT: store <8 x float>
// OFF: store float
kernel void fill(global float *p, int n) { p[get_global_id(0) * n + get_global_id(1)] = 1; }
