// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit prepared
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=short-arrays %{compile} | FileCheck '%s' --check-prefix=OFF

// Two selects choose among three elements, and the array leaves memory.
// CHECK-NOT: alloca
// CHECK-COUNT-2: select i1
// OFF: alloca [3 x i32]
kernel void look_up(global int *p, int a, int b, int c) {
  size_t i = get_global_id(0);
  int table[3] = {a, b, c};
  p[i] = table[p[i]];
}
