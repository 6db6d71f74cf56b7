// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit prepared
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=simplify-briefly %{compile} | FileCheck '%s' --check-prefix=OFF

// A kernel of 1024 branches still has its vectors split.
// CHECK-NOT: xor <2 x i32>
// CHECK-COUNT-2: xor i32
// OFF: xor <2 x i32>
#define FOUR(x) x x x x
kernel void branches(global int *p, int2 key) {
  FOUR(FOUR(FOUR(FOUR(FOUR(if (p[0]) p[1] = 1;)))))
  *(global int2 *)p ^= key;
}
