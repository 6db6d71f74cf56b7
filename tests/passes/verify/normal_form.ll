; Each kernel breaks normal form in one way.
; RUN: %split-file '%s' '%t'
; DEFINE: %{file} =
; DEFINE: %{refuse} = %not weft-opt --run=claim-normal-form '%t/%{file}.ll' 2>&1 | FileCheck '%s'

; FLOW: at pass 'claim-normal-form': in 'k', expected normal form, with plain branches and one exit
; CLAIM: at pass 'claim-normal-form': in 'k', expected normal form, with no assumption and no alias

;--- switch.ll
; REDEFINE: %{file} = switch
; RUN: %{refuse} --check-prefix=FLOW
define spir_kernel void @k(i32 %n) {
  switch i32 %n, label %end []
end:
  ret void
}

;--- same_successors.ll
; REDEFINE: %{file} = same_successors
; RUN: %{refuse} --check-prefix=FLOW
define spir_kernel void @k(i1 %either) {
  br i1 %either, label %end, label %end
end:
  ret void
}

;--- no_preheader.ll
; REDEFINE: %{file} = no_preheader
; RUN: %{refuse} --check-prefix=FLOW
define spir_kernel void @k(i1 %enters, i1 %again) {
  br i1 %enters, label %loop, label %end
loop:
  br i1 %again, label %loop, label %exit
exit:
  br label %end
end:
  ret void
}

;--- two_exits.ll
; REDEFINE: %{file} = two_exits
; RUN: %{refuse} --check-prefix=FLOW
define spir_kernel void @k(i1 %leaves, i1 %again) {
  br label %loop
loop:
  br i1 %leaves, label %early, label %latch
latch:
  br i1 %again, label %loop, label %late
early:
  br label %end
late:
  br label %end
end:
  ret void
}

;--- assumption.ll
; REDEFINE: %{file} = assumption
; RUN: %{refuse} --check-prefix=CLAIM
define spir_kernel void @k(i1 %holds) {
  call void @llvm.assume(i1 %holds)
  ret void
}

;--- scope_declaration.ll
; REDEFINE: %{file} = scope_declaration
; RUN: %{refuse} --check-prefix=CLAIM
define spir_kernel void @k() {
  call void @llvm.experimental.noalias.scope.decl(metadata !{!0})
  ret void
}
!0 = distinct !{!0, !1}
!1 = distinct !{!1}

;--- in_scope.ll
; REDEFINE: %{file} = in_scope
; RUN: %{refuse} --check-prefix=CLAIM
define spir_kernel void @k(ptr addrspace(1) %p) {
  store i32 0, ptr addrspace(1) %p, !alias.scope !{!0}
  ret void
}
!0 = distinct !{!0, !1}
!1 = distinct !{!1}

;--- outside_scope.ll
; REDEFINE: %{file} = outside_scope
; RUN: %{refuse} --check-prefix=CLAIM
define spir_kernel void @k(ptr addrspace(1) %p) {
  store i32 0, ptr addrspace(1) %p, !noalias !{!0}
  ret void
}
!0 = distinct !{!0, !1}
!1 = distinct !{!1}
