// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit regions
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=grid-stride %{compile} | FileCheck '%s' --check-prefix=OFF

// The loop's body becomes a region, which all work-items run before any goes on.
// CHECK: define void @scale.region0(
// CHECK-NOT: fmul
// CHECK: define void @scale.region1(
// CHECK: fmul
// OFF: define void @scale.region0(
// OFF-NOT: @scale.region1(
kernel void scale(global float *p, ulong n) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) p[i] *= 2;
}
