; RUN: weft-opt --run=merge-neighbours --ordinary-launch '%s' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; The divisions make vectors pay, without which nothing is merged.
; CHECK-LABEL: @merges_two_fields
; CHECK: load <2 x float>
; CHECK-NOT: load
; CHECK: store <2 x float>
; CHECK-NOT: store
define spir_kernel void @merges_two_fields(ptr addrspace(1) %p) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %x = getelementptr [5 x float], ptr addrspace(1) %p, i64 %id
  %y = getelementptr float, ptr addrspace(1) %x, i64 1
  %a = load float, ptr addrspace(1) %x
  %b = load float, ptr addrspace(1) %y
  %r1 = fdiv float %a, %b
  %r2 = fdiv float %b, %r1
  %r3 = fdiv float %a, %r2
  %r4 = fdiv float %b, %r3
  store float %r4, ptr addrspace(1) %y
  store float %b, ptr addrspace(1) %x
  ret void
}

; CHECK-LABEL: @stops_at_a_store_that_may_alias
; CHECK-NOT: <2 x float>
define spir_kernel void @stops_at_a_store_that_may_alias(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %x = getelementptr [5 x float], ptr addrspace(1) %p, i64 %id
  %y = getelementptr float, ptr addrspace(1) %x, i64 1
  %a = load float, ptr addrspace(1) %x
  store float %a, ptr addrspace(1) %q
  %b = load float, ptr addrspace(1) %y
  %r1 = fdiv float %a, %b
  %r2 = fdiv float %b, %r1
  %r3 = fdiv float %a, %r2
  %r4 = fdiv float %b, %r3
  ret void
}

; Each of these is already one vector load.
; CHECK-LABEL: @leaves_a_stencil_alone
; CHECK-NOT: <2 x float>
define spir_kernel void @leaves_a_stencil_alone(ptr addrspace(1) %p) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %x = getelementptr float, ptr addrspace(1) %p, i64 %id
  %y = getelementptr float, ptr addrspace(1) %x, i64 1
  %a = load float, ptr addrspace(1) %x
  %b = load float, ptr addrspace(1) %y
  ret void
}

; CHECK-LABEL: @walks_its_own_row
; CHECK: load <4 x float>
define spir_kernel void @walks_its_own_row(ptr addrspace(1) %p, i64 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %start = mul i64 %id, %n
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %index = add i64 %start, %k
  %address = getelementptr float, ptr addrspace(1) %p, i64 %index
  %value = load float, ptr addrspace(1) %address
  %more = fadd float %sum, %value
  %next = add nuw i64 %k, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  store float %more, ptr addrspace(1) %p
  ret void
}
