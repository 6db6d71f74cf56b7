// RUN: %weft compile '%s' --arch avx2 --local-size 64 --emit regions | FileCheck '%s'

// An index that comes from the id is computed again after the barrier.
// CHECK-LABEL: define void @from_the_id.region1(
// CHECK-NOT: load
// CHECK: mul i32 {{.*}}%n
// CHECK-NOT: load
// CHECK: store i32 2
kernel void from_the_id(global int *p, int n) {
  int i = get_local_id(0) * n;
  p[i] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  p[i + 1] = 2;
}

// One that comes from memory is kept.
// CHECK-LABEL: define void @from_memory.region1(
// CHECK-NOT: mul i32
// CHECK: load {{.*}} !weft.carried
// CHECK-NOT: mul i32
// CHECK: store i32 2
kernel void from_memory(global int *p, int n) {
  int i = p[get_local_id(0)] * n;
  p[i] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  p[i + 1] = 2;
}
