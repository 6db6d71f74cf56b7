; RUN: cp '%s' '%t.ll'
; RUN: seq 2000 | sed "s/.*/store volatile i32 &, ptr null/" >> '%t.ll'
; RUN: echo "ret void }" >> '%t.ll'
; RUN: weft-opt --run=split-long-blocks '%t.ll' | FileCheck '%s'

; CHECK-LABEL: @short
; CHECK-NOT: br label
define spir_kernel void @short() {
  store volatile i32 0, ptr null
  ret void
}

; CHECK-LABEL: @long
; CHECK-COUNT-4: br label
; CHECK-NOT: br label
define spir_kernel void @long() {
