// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 1 --emit final
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=vectorise-within %{compile} | FileCheck '%s' --check-prefix=OFF

// A lone work-item has its own loop vectorised.
// CHECK: add nsw <8 x i32>
// OFF-NOT: <8 x i32>
// OFF: add nsw i32 {{.*}}, 3
// OFF-NOT: <8 x i32>
kernel void raise(global int *p, int n) {
  for (int j = 0; j < n; ++j) p[j] += 3;
}
