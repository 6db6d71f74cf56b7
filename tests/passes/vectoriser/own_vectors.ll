; RUN: awk '/^  ; BODY/ { for (i = 0; i < 600; ++i) print "%%v" i+1 " = mul T %%v" i ", %%v0" } 1' '%s' > '%t'
; RUN: sed 's/ T/ <4 x i32>/' '%t' | weft-opt --run=regions,merge-neighbours,plan-factor,plan-interleave,plan-guards,plan-layouts,widen --local-size=64 --ordinary-launch \
; RUN:   | FileCheck '%s' --check-prefix=HALF
; RUN: sed 's/ T/ <8 x i32>/' '%t' | weft-opt --run=regions,merge-neighbours,plan-factor,plan-interleave,plan-guards,plan-layouts,widen --local-size=64 --ordinary-launch \
; RUN:   | FileCheck '%s' --check-prefix=WHOLE

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; Long code on vectors gets only the lanes that fill a register.
; HALF: define i1 @long.region0.2x1x1
; HALF: mul <8 x i32>
; WHOLE: define void @long.region0(
; WHOLE: mul <8 x i32>
define spir_kernel void @long(ptr addrspace(1) %p) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr T, ptr addrspace(1) %p, i64 %x
  %v0 = load T, ptr addrspace(1) %address
  ; BODY
  store T %v600, ptr addrspace(1) %address
  ret void
}
