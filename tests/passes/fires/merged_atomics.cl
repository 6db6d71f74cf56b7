// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=widen %{compile} | FileCheck '%s' --check-prefix=OFF

// The work-items of a step add up their values, and update the total once.
// CHECK-NOT: atomicrmw
// CHECK: [[SUM:%.*]] = call i32 @llvm.vector.reduce.add
// CHECK: atomicrmw add ptr addrspace(1) %total, i32 [[SUM]]
// CHECK-NOT: atomicrmw
// OFF: [[OWN:%.*]] = load i32
// OFF: atomicrmw add ptr addrspace(1) %total, i32 [[OWN]]
kernel void sum(global int *total, global const int *in) {
  atomic_add(total, in[get_global_id(0)]);
}
