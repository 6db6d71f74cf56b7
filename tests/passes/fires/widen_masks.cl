// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit final
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=widen-masks %{compile} | FileCheck '%s' --check-prefix=OFF

// The mask of a divergent loop goes round it in 32-bit lanes.
// CHECK: phi <8 x i32>
// OFF-NOT: phi <8 x i32>
// OFF: phi <8 x i1>
// OFF-NOT: phi <8 x i32>
kernel void escape(global float *p) {
  size_t i = get_global_id(0);
  float x = p[i];
  while (x < 100) x = x * x + 1;
  p[i] = x;
}
