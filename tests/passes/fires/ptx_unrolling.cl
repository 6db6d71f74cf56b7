// DEFINE: %{compile} = %weft compile '%s' --device cuda --arch sm_75 --emit asm
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=ptx-optimise %{compile} | FileCheck '%s' --check-prefix=OFF

// Loops that are too long for LLVM's own limit are unrolled if that puts an array in registers.
// CHECK-LABEL: .entry fills_an_array(
// CHECK-NOT: {{\.local|bra}}
// CHECK: ret;
// OFF-LABEL: .entry fills_an_array(
// OFF: .local {{.*}}[400];
// OFF: ret;
kernel void fills_an_array(global float *p) {
  float values[100];
  for (int j = 0; j < 100; ++j) values[j] = p[j] * p[j + 100] + p[j + 200];
  for (int j = 0; j < 100; ++j) p[j] = values[99 - j];
}

// The same loop over a buffer stays a loop.
// CHECK-LABEL: .entry fills_a_buffer(
// CHECK: bra
kernel void fills_a_buffer(global float *values, global const float *p) {
  for (int j = 0; j < 100; ++j) values[j] = p[j] * p[j + 100] + p[j + 200];
}
