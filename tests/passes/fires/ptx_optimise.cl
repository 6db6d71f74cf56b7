// DEFINE: %{compile} = %weft compile '%s' --device cuda --arch sm_75 --emit asm
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=ptx-optimise %{compile} | FileCheck '%s' --check-prefix=OFF

// A loop that only counts is replaced by its result.
// CHECK-NOT: bra
// CHECK: mul.lo.s32
// CHECK-NOT: bra
// OFF: bra
kernel void multiply(global uint *out, uint a, uint b) {
  uint product = 0;
  for (uint j = 0; j < a; ++j) product += b;
  *out = product;
}
