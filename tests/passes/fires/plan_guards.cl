// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=plan-guards %{compile} | FileCheck '%s' --check-prefix=OFF

// The main version declines a step that the bound divides, and so needs no mask. Only the version
// of one vector has one.
// CHECK-LABEL: define i1 @scale.region0.8x{{[248]}}x1(
// CHECK-NOT: @llvm.masked
// CHECK: ret i1 false
// CHECK-NOT: @llvm.masked
// CHECK-LABEL: define i1 @scale.region0.8x1x1(
// CHECK: call void @llvm.masked.store
// OFF-LABEL: define i1 @scale.region0.8x{{[248]}}x1(
// OFF-NOT: {{ret i1 false|define}}
// OFF: call void @llvm.masked.store
// OFF-NOT: {{ret i1 false|define i1}}
kernel void scale(global float *p, int n) {
  int i = get_global_id(0);
  if (i < n) p[i] *= 2;
}
