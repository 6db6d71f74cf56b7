; RUN: weft-opt --run=loud-poison,instsimplify '%s' | FileCheck '%s'

; Constants are folded only afterwards, so each store shows what its operation gives.
; CHECK-LABEL: @breaks_and_keeps_flags
; CHECK-NEXT: store volatile i8 91
; CHECK-NEXT: store volatile i8 2
; CHECK-NEXT: store volatile i8 91
; CHECK-NEXT: store volatile i8 91
; CHECK-NEXT: store volatile i8 91
; CHECK-NEXT: store volatile i16 23131
; CHECK-NEXT: store volatile i8 -2
define spir_kernel void @breaks_and_keeps_flags(ptr addrspace(1) %p) {
  %shifted = shl nuw i8 -1, 1
  store volatile i8 %shifted, ptr addrspace(1) %p
  %fits = shl nuw nsw i8 1, 1
  store volatile i8 %fits, ptr addrspace(1) %p
  %inexact = lshr exact i8 3, 1
  store volatile i8 %inexact, ptr addrspace(1) %p
  %overlapping = or disjoint i8 3, 1
  store volatile i8 %overlapping, ptr addrspace(1) %p
  %cut = trunc nsw i16 200 to i8
  store volatile i8 %cut, ptr addrspace(1) %p
  %negative = zext nneg i8 -1 to i16
  store volatile i16 %negative, ptr addrspace(1) %p
  %wraps = sub i8 1, 3
  store volatile i8 %wraps, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @tests_a_difference
; CHECK: @llvm.usub.with.overflow.i32(i32 %a, i32 %b)
; CHECK: select i1 {{.*}}, i32 1515870811, i32 %d
define spir_kernel void @tests_a_difference(ptr addrspace(1) %p, i32 %a, i32 %b) {
  %d = sub nuw i32 %a, %b
  store i32 %d, ptr addrspace(1) %p
  ret void
}
