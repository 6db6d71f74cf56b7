; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-division '%s' | FileCheck '%s'

; CHECK: %allowed = call float @llvm.nvvm.div.full(float %x, float %y)
; CHECK: %relaxed = call float @llvm.nvvm.div.approx.ftz.f(float %x, float %y)
; CHECK: %exact = fdiv float
; CHECK: %wide = fdiv afn double
define spir_kernel void @each_division_is_as_exact_as_asked(float %x, float %y, double %d) {
  %allowed = fdiv float %x, %y, !fpmath !{float 2.5}
  %relaxed = fdiv afn float %x, %y
  %exact = fdiv float %x, %y
  %wide = fdiv afn double %d, %d
  ret void
}
