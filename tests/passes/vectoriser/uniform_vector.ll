; RUN: weft-opt --run=regions,merge-neighbours,plan-factor,plan-interleave,plan-guards,plan-layouts,widen,group-loops --local-size=8 --ordinary-launch '%s' | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable
declare void @__weft_barrier() convergent

; The wide code reads a shared vector element by element. Each read must find the group's copy.
; CHECK-LABEL: define internal void @spreads.groups
; CHECK-NOT: @weft.first
define spir_kernel void @spreads(ptr addrspace(1) %p) {
  %first = load <2 x i32>, ptr addrspace(1) %p
  call void @__weft_barrier()
  %id = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr <2 x i32>, ptr addrspace(1) %p, i64 %id
  store <2 x i32> %first, ptr addrspace(1) %address
  ret void
}
