; RUN: awk '/^  ; BODY/ { for (i = 0; i < 1500; ++i) print "store volatile i32 1, ptr addrspace(1) %%p" } 1' '%s' > '%t'
; RUN: weft-opt --run=classify-size,pieces '%t' | FileCheck '%s' --implicit-check-not='call void @__weft_barrier'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; The work-items that fail a guard only return, so the others can meet at a barrier.
; CHECK-LABEL: @meets_behind_a_guard
; CHECK: call void @__weft_barrier(){{$}}
define spir_kernel void @meets_behind_a_guard(ptr addrspace(1) %p, i64 %n) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %long, label %end
long:
  ; BODY
  br label %end
end:
  ret void
}

; Here the others have work left, so the cut is a stop. Two pieces then lead to the end.
; CHECK-LABEL: @stops_in_a_divergent_branch
; CHECK: call void @__weft_barrier(), !weft.divergent
; CHECK: end:
; CHECK-NEXT: call void @__weft_barrier(){{$}}
define spir_kernel void @stops_in_a_divergent_branch(ptr addrspace(1) %p, i64 %n) {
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

; CHECK-LABEL: @leaves_a_short_loop_whole
; CHECK: call void @__weft_barrier(){{$}}
; CHECK: loop:
define spir_kernel void @leaves_a_short_loop_whole(ptr addrspace(1) %p, i64 %n) {
entry:
  br label %before
before:
  br label %loop
loop:
  %i = phi i64 [ 0, %before ], [ %next, %loop ]
  ; BODY
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
