// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit final
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=prepare-subroutines %{compile} | FileCheck '%s' --check-prefix=OFF
// RUN: %weft compile '%s' --device cuda --emit asm | FileCheck '%s' --check-prefix=PTX
// RUN: %weft explain '%s' --arch avx2 | FileCheck '%s' --check-prefix=WHY --implicit-check-not='left scalar'

// WHY: it calls a function that is not inlined
// Both calls go to one wide copy, which takes the table and the length as scalars, and a mask.
// CHECK: define {{.*}} @horner.8x1(ptr addrspace(1) %0, i32 %1, <8 x float> %2, <8 x i1> %3)
// CHECK-NOT: define {{.*}} @horner
// CHECK-COUNT-2: call {{.*}} @horner.8x1(
// OFF: define {{.*}} float @horner(
// PTX: .func {{.*}}horner
// PTX-COUNT-2: call
__attribute__((noinline)) float horner(global const float *table, int length, float x) {
  float sum = 0;
  for (int k = 0; k < length; ++k) sum = sum * x + table[k];
  return sum;
}

kernel void twice(global float *p, global const float *table, int length) {
  size_t i = get_global_id(0);
  float x = horner(table, length, p[i]);
  if (x > 0) p[i] = horner(table + length, length, x);
}
