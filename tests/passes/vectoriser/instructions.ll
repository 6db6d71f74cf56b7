; RUN: weft-opt --run=force-plan,widen,adce --rows=2 '%s' | FileCheck '%s'

declare float @rare_path(float) memory(none)
declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; What does not differ by row is computed once.
; CHECK-LABEL: define i1 @shares_between_rows.4x1x2
; CHECK: @llvm.sqrt.v4f32
; CHECK-NOT: @llvm.sqrt
; CHECK-COUNT-2: store <4 x float>
define spir_kernel void @shares_between_rows(ptr addrspace(1) %p) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %y = call i64 @_Z12get_local_idj(i32 1)
  %real = uitofp i64 %x to float
  %root = call float @llvm.sqrt.f32(float %real)
  %address = getelementptr [64 x float], ptr addrspace(1) %p, i64 %y, i64 %x
  store float %root, ptr addrspace(1) %address
  ret void
}

; CHECK-LABEL: define i1 @divides_by_a_reciprocal.4x1x2
; CHECK: fdiv double
; CHECK: fmul <4 x double>
; CHECK-NOT: sdiv
; CHECK: ret
define spir_kernel void @divides_by_a_reciprocal(ptr addrspace(1) %p, i32 %n) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr i32, ptr addrspace(1) %p, i64 %x
  %value = load i32, ptr addrspace(1) %address
  %quotient = sdiv i32 %value, %n
  store i32 %quotient, ptr addrspace(1) %address
  ret void
}

; CHECK-LABEL: define i1 @divides_longs_by_a_reciprocal.4x1x2
; CHECK: udiv i64 -1
; CHECK-NOT: urem
; CHECK: ret
define spir_kernel void @divides_longs_by_a_reciprocal(ptr addrspace(1) %p, i64 %n) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr i64, ptr addrspace(1) %p, i64 %x
  %value = load i64, ptr addrspace(1) %address
  %remainder = urem i64 %value, %n
  store i64 %remainder, ptr addrspace(1) %address
  ret void
}

; CHECK-LABEL: define i1 @calls_lane_by_lane.4x1x2
; CHECK: @llvm.cttz.i64
; CHECK: call float @rare_path
define spir_kernel void @calls_lane_by_lane(ptr addrspace(1) %p) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr float, ptr addrspace(1) %p, i64 %x
  %value = load float, ptr addrspace(1) %address
  %result = call float @rare_path(float %value)
  store float %result, ptr addrspace(1) %address
  ret void
}

; A component with no value stays within its own bits of the word.
; CHECK-LABEL: define i1 @packs_beside_poison.4x1x2
; CHECK: [[UNSET:%.*]] = freeze <4 x i8> poison
; CHECK-NEXT: zext <4 x i8> [[UNSET]] to <4 x i16>
define spir_kernel void @packs_beside_poison(ptr addrspace(1) %p) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %byte = trunc i64 %x to i8
  %pair = insertelement <2 x i8> poison, i8 %byte, i64 1
  %address = getelementptr <2 x i8>, ptr addrspace(1) %p, i64 %x
  store <2 x i8> %pair, ptr addrspace(1) %address
  ret void
}
