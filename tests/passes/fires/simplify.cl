// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit prepared
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=simplify %{compile} | FileCheck '%s' --check-prefix=OFF

// A short loop is unrolled.
// CHECK-NOT: br i1
// CHECK-COUNT-3: load i32
// CHECK-NOT: br i1
// OFF: br i1
// OFF: load i32
// OFF-NOT: load i32
kernel void sum(global int *out, global const int *in) {
  size_t i = get_global_id(0);
  int sum = 0;
  for (int j = 0; j < 3; ++j) sum += in[i + 64 * j];
  out[i] = sum;
}
