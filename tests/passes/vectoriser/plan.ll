; RUN: weft-opt --run=dimension-order,regions,merge-neighbours,plan-factor,plan-interleave,plan-guards,plan-layouts,widen --local-size=32,8 --ordinary-launch '%s' \
; RUN:   | FileCheck '%s' --check-prefixes=CHECK,AVX2
; RUN: weft-opt --run=dimension-order,regions,merge-neighbours,plan-factor,plan-interleave,plan-guards,plan-layouts,widen --local-size=32,8 --ordinary-launch '%s' \
; RUN:   --triple=aarch64-linux-gnu --features=+neon | FileCheck '%s' --check-prefixes=CHECK,NEON

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; AVX2-LABEL: define i1 @fills_the_vector_unit.region0.8x4x1
; NEON-LABEL: define i1 @fills_the_vector_unit.region0.4x4x1
define spir_kernel void @fills_the_vector_unit(ptr addrspace(1) %p) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr float, ptr addrspace(1) %p, i64 %x
  store float 1.0, ptr addrspace(1) %address
  ret void
}

; CHECK-LABEL: define i1 @follows_memory.region0
; AVX2: store <8 x float>
; NEON: store <4 x float>
define spir_kernel void @follows_memory(ptr addrspace(1) %p, i64 %pitch) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %y = call i64 @_Z12get_local_idj(i32 1)
  %row = mul i64 %x, %pitch
  %index = add i64 %row, %y
  %address = getelementptr float, ptr addrspace(1) %p, i64 %index
  store float 1.0, ptr addrspace(1) %address
  ret void
}
