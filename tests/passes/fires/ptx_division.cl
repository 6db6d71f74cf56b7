// DEFINE: %{compile} = %weft compile '%s' --device cuda --arch sm_75 --emit asm
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=ptx-division %{compile} | FileCheck '%s' --check-prefix=OFF

// OpenCL allows a division 2.5 ulp, which the quicker instruction keeps to.
// CHECK: div.full.f32
// OFF: div.rn.f32
kernel void divide(global float *p) { p[0] = p[1] / p[2]; }
