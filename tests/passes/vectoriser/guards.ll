; RUN: weft-opt --run=force-plan,widen,adce --guards --interleave=2 '%s' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; The two ends of the step decide the guard, and what it protects has no mask.
; CHECK-LABEL: define i1 @bounds_check.4x2x1
; CHECK: [[LAST:%.*]] = add i64 {{.*}}, 7
; CHECK: icmp ult i64 [[LAST]],
; CHECK-NOT: masked
; CHECK: ret i1 false
; CHECK-COUNT-2: store <4 x i32>
; CHECK-NOT: masked
; CHECK: ret i1 true
define spir_kernel void @bounds_check(ptr addrspace(1) %p, i64 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %write, label %end
write:
  %address = getelementptr i32, ptr addrspace(1) %p, i64 %id
  store i32 1, ptr addrspace(1) %address
  br label %end
end:
  ret void
}

; A step that has had an effect cannot be run again.
; CHECK-LABEL: define i1 @after_a_store.4x2x1
; CHECK-NOT: ret i1 false
; CHECK: masked.store
; CHECK-NOT: ret i1 false
define spir_kernel void @after_a_store(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  store i32 0, ptr addrspace(1) %q
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %write, label %end
write:
  %address = getelementptr i32, ptr addrspace(1) %p, i64 %id
  store i32 1, ptr addrspace(1) %address
  br label %end
end:
  ret void
}
