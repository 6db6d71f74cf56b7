; RUN: weft-opt --run=normalise '%s' | FileCheck '%s'
; RUN: weft-opt --run=force-plan,widen '%s' | FileCheck '%s' --check-prefix=WIDE
; RUN: weft-opt --run=forget-address-claims '%s' | FileCheck '%s' --check-prefix=ALIGN

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn
declare void @llvm.experimental.noalias.scope.decl(metadata)

; Only what is on the allow-list stays, so a kind that nobody has heard of goes too.
; CHECK-LABEL: @keeps_facts_about_values
; CHECK-NOT: scope.decl
; CHECK: %x = load i32, ptr addrspace(1) %p, align 4, !range !{{[0-9]+$}}
; CHECK: %y = add nuw i32
; CHECK: store i32 %y, ptr addrspace(1) %q, align 4{{$}}
; ALIGN-LABEL: @keeps_facts_about_values(ptr addrspace(1) %p,
; ALIGN: load i32, ptr addrspace(1) %p, align 1
; ALIGN: store i32 %y, ptr addrspace(1) %q, align 1
; ALIGN: store atomic i32 0, ptr addrspace(1) %p monotonic, align 4
define spir_kernel void @keeps_facts_about_values(ptr addrspace(1) align 4 %p, ptr addrspace(1) %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %x = load i32, ptr addrspace(1) %p, align 4, !range !3, !alias.scope !0, !invariant.load !4
  %y = add nuw i32 %x, 1
  store i32 %y, ptr addrspace(1) %q, align 4, !noalias !0, !of.a.later.llvm !4
  store atomic i32 0, ptr addrspace(1) %p monotonic, align 4
  ret void
}

; The first lane's difference stands for all, though it is not used. Its own address is used.
; WIDE-LABEL: @hoisted_difference.4x1x1
; WIDE: %difference = sub i64 %l, %d
; WIDE: %theirs = getelementptr i32, ptr addrspace(1) %p, i64 %difference
; WIDE: %own = getelementptr inbounds nuw i32, ptr addrspace(1) %q, i64 %l
define spir_kernel void @hoisted_difference(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 %d) {
entry:
  %l = call i64 @_Z12get_local_idj(i32 0)
  %difference = sub nuw i64 %l, %d
  %theirs = getelementptr inbounds nuw i32, ptr addrspace(1) %p, i64 %difference
  %own = getelementptr inbounds nuw i32, ptr addrspace(1) %q, i64 %l
  store i32 0, ptr addrspace(1) %own
  %uses = icmp uge i64 %l, %d
  br i1 %uses, label %use, label %end
use:
  store i32 1, ptr addrspace(1) %theirs
  br label %end
end:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{i32 0, i32 9}
!4 = !{}
