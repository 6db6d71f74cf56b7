; RUN: weft-opt --run=waiting-loops,simplifycfg '%s' | FileCheck '%s'

declare void @__weft_sub_group_barrier(i32) convergent

; The release moves into the loop, and the sub-group function stays after it.
; CHECK-LABEL: @takes_a_lock
; CHECK: call void @__weft_sub_group_barrier
; CHECK-NEXT: ret void
; CHECK: resume: ; preds = %yield, %entry
; CHECK: br i1 %mine, label %work, label %yield
; CHECK: yield: ; preds = %resume, %work
define spir_kernel void @takes_a_lock(ptr addrspace(1) %lock) {
entry:
  br label %spin
spin:
  %held = atomicrmw xchg ptr addrspace(1) %lock, i32 1 acquire
  %mine = icmp eq i32 %held, 0
  br i1 %mine, label %work, label %spin
work:
  store atomic i32 0, ptr addrspace(1) %lock release, align 4
  call void @__weft_sub_group_barrier(i32 1)
  ret void
}

; A result that only places a store is no reason to wait.
; CHECK-LABEL: @appends
; CHECK-NOT: yield
; CHECK: br i1 %more, label %append
define spir_kernel void @appends(ptr addrspace(1) %count, ptr addrspace(1) %list, i32 %n) {
entry:
  br label %append
append:
  %i = phi i32 [ 0, %entry ], [ %next, %append ]
  %place = atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
  %slot = getelementptr i32, ptr addrspace(1) %list, i32 %place
  store i32 %i, ptr addrspace(1) %slot
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %append, label %end
end:
  call void @__weft_sub_group_barrier(i32 1)
  ret void
}
