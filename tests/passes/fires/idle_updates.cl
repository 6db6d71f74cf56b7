// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --options=-cl-std=CL3.0 --local-size 1 --emit loops
// RUN: %{compile} | FileCheck '%s'
// RUN: %{compile} -DFENCE | FileCheck '%s' --check-prefix=OFF
// RUN: env WEFT_DISABLE_PASSES=idle-updates %{compile} | FileCheck '%s' --check-prefix=OFF

// CHECK: load atomic
// CHECK: br i1
// CHECK: atomicrmw {{.*}}umax
// OFF-NOT: load atomic
kernel void largest(global uint *top, global const uint *in) {
#ifdef FENCE
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
#endif
  atomic_max(top + in[0], in[get_global_id(0)]);
}
