; RUN: weft-opt --run=regions,group-loops,relax-memory --local-size=8 '%s' | FileCheck '%s' \
; RUN:   --implicit-check-not="call i64" --implicit-check-not=atomicrmw

@count = internal addrspace(3) global i32 undef, align 4
declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable
declare void @__weft_barrier() convergent

; Each region gets a loop of its own, and the local atomic needs no lock.
; CHECK-LABEL: define internal void @counts.groups
; CHECK-DAG: icmp ult i64 {{.*}}, 8
; CHECK-DAG: icmp ult i64 {{.*}}, 8
; CHECK-DAG: load i32, ptr addrspace(3) %count
; CHECK-LABEL: define void @weft_run_groups
; CHECK: call void @counts.groups
; CHECK-LABEL: define i64 @weft_scratch_bytes
; CHECK: 128
define spir_kernel void @counts(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(3) @count, i32 1 monotonic
  call void @__weft_barrier()
  %id = call i64 @_Z12get_local_idj(i32 0)
  store i64 %id, ptr addrspace(1) %p
  ret void
}
