; RUN: weft-opt --run=claim-lowered,claim-normal-form '%s' | FileCheck '%s'

@ordinary = addrspace(1) global i32 0

declare void @declared()

define void @rare_path() noinline {
  ret void
}

; The verifier accepts these calls, a variable that is not scratch memory, and a loop of one exit.
; CHECK-LABEL: @k(
; CHECK: call void @declared()
; CHECK: call void @rare_path()
; CHECK: store i32 1, ptr addrspace(1) @ordinary
define spir_kernel void @k(i1 %again) {
  br label %loop
loop:
  call void @declared()
  call void @rare_path()
  store i32 1, ptr addrspace(1) @ordinary
  br i1 %again, label %loop, label %end
end:
  ret void
}
