; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-aliasing,ptx-read-only '%s' | FileCheck '%s'

declare void @__weft_barrier()

; CHECK: @only_unwritten_buffers_stay_restrict_at_a_barrier(
; CHECK-SAME: ptr addrspace(1) noalias readonly %read, ptr addrspace(1) %written,
; CHECK-SAME: ptr addrspace(1) %escapes, ptr addrspace(1) %polled, ptr addrspace(1) %plain,
; CHECK-SAME: ptr addrspace(1) noalias readonly %unused)
define spir_kernel void @only_unwritten_buffers_stay_restrict_at_a_barrier(
    ptr addrspace(1) noalias %read, ptr addrspace(1) noalias %written,
    ptr addrspace(1) noalias %escapes, ptr addrspace(1) noalias %polled, ptr addrspace(1) %plain,
    ptr addrspace(1) noalias readnone %unused) {
  %next = getelementptr i32, ptr addrspace(1) %read, i64 1
  %a = load i32, ptr addrspace(1) %next
  %b = load atomic i32, ptr addrspace(1) %polled monotonic, align 4
  %c = load i32, ptr addrspace(1) %plain
  call void @__weft_barrier()
  store ptr addrspace(1) %escapes, ptr addrspace(1) %written
  ret void
}
