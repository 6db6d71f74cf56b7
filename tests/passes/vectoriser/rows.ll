; RUN: weft-opt --run=regions,merge-neighbours,plan-factor,plan-interleave,plan-guards,plan-layouts,widen --local-size=32,2 --ordinary-launch --features=+avx512f '%s' \
; RUN:   | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; Each row of a step takes at most two cache lines.
; CHECK: define i1 @floats.region0.16x2x2
; CHECK: define i1 @doubles.region0.16x1x2
define spir_kernel void @floats(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %y = call i64 @_Z12get_local_idj(i32 1)
  %address = getelementptr float, ptr addrspace(1) %p, i64 %x
  %value = load float, ptr addrspace(1) %address
  %ratio = fdiv float 1.0, %value
  %place = getelementptr [64 x float], ptr addrspace(1) %out, i64 %y, i64 %x
  store float %ratio, ptr addrspace(1) %place
  ret void
}

define spir_kernel void @doubles(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %y = call i64 @_Z12get_local_idj(i32 1)
  %address = getelementptr double, ptr addrspace(1) %p, i64 %x
  %value = load double, ptr addrspace(1) %address
  %ratio = fdiv double 1.0, %value
  %place = getelementptr [64 x double], ptr addrspace(1) %out, i64 %y, i64 %x
  store double %ratio, ptr addrspace(1) %place
  ret void
}
