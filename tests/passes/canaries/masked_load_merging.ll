; RUN: %opt -S -passes=instcombine '%s' | FileCheck '%s'

; The load moves behind the store, and so gives zeros. It should stay before it.
; CHECK-LABEL: @reads_and_then_clears
; CHECK-NEXT: store <4 x i32> zeroinitializer, ptr %p
; CHECK-NEXT: @llvm.masked.load
define <4 x i32> @reads_and_then_clears(ptr %p, <4 x i1> %mask, <4 x i32> %other) {
  %old = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, <4 x i1> %mask, <4 x i32> poison)
  store <4 x i32> zeroinitializer, ptr %p
  %result = select <4 x i1> %mask, <4 x i32> %old, <4 x i32> %other
  ret <4 x i32> %result
}
