; RUN: weft-opt --run=force-plan,widen,adce '%s' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; The reduction has no `reassoc`, so it adds the lanes in their order.
; CHECK-LABEL: define {{.*}} @a_sum_takes_one_exchange.4x
; CHECK: call float @llvm.vector.reduce.fadd.v4f32
; CHECK: cmpxchg
; CHECK-NOT: atomicrmw
; CHECK: ret
define spir_kernel void @a_sum_takes_one_exchange(ptr addrspace(1) %total) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %x = uitofp i64 %id to float
  %old = atomicrmw fadd ptr addrspace(1) %total, float %x monotonic
  ret void
}

; CHECK-LABEL: define {{.*}} @a_maximum_takes_one_update.4x
; CHECK: %[[MOST:.*]] = call float @llvm.vector.reduce.fmax.v4f32
; CHECK-NEXT: atomicrmw fmax ptr addrspace(1) %{{.*}}, float %[[MOST]]
define spir_kernel void @a_maximum_takes_one_update(ptr addrspace(1) %most) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %x = uitofp i64 %id to float
  %old = atomicrmw fmax ptr addrspace(1) %most, float %x monotonic
  ret void
}
