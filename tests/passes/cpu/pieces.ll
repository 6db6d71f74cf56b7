; RUN: awk '/^  ; BODY/ { for (i = 0; i < 1500; ++i) print "store volatile i32 1, ptr addrspace(1) %%p" } 1' '%s' > '%t'
; RUN: weft-opt --run=pieces '%t' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; The work-items that fail a guard only return, so the others can meet at a barrier.
; CHECK-LABEL: @is_cut_behind_a_guard
; CHECK: call void @__weft_barrier()
; CHECK-NOT: call void @__weft_barrier()
define spir_kernel void @is_cut_behind_a_guard(ptr addrspace(1) %p, i64 %n) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %long, label %end
long:
  ; BODY
  br label %end
end:
  ret void
}

; Here the others have work left, so the cut waits for them.
; CHECK-LABEL: @is_cut_where_all_meet
; CHECK-NOT: call void @__weft_barrier()
; CHECK: end:
; CHECK-NEXT: call void @__weft_barrier()
define spir_kernel void @is_cut_where_all_meet(ptr addrspace(1) %p, i64 %n) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %long, label %end
long:
  ; BODY
  br label %end
end:
  store i32 2, ptr addrspace(1) %p
  ret void
}
