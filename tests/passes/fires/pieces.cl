// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit regions
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=pieces %{compile} | FileCheck '%s' --check-prefix=OFF

// A kernel of 1024 branches is cut into regions, though it has no barrier.
// CHECK: define void @branches.region0(
// CHECK: define void @branches.region1(
// OFF: define void @branches.region0(
// OFF-NOT: @branches.region1(
#define FOUR(x) x x x x
kernel void branches(global int *p) {
  FOUR(FOUR(FOUR(FOUR(FOUR(if (p[0]) p[1] = 1;)))))
}
