; RUN: weft-opt --run=safe-division '%s' | FileCheck '%s'

; CHECK-LABEL: @unsigned_divides_by_one_for_zero
; CHECK: [[ZERO:%.*]] = icmp eq i32 [[D:%.*]], 0
; CHECK: [[SAFE:%.*]] = select i1 [[ZERO]], i32 1, i32 [[D]]
; CHECK: udiv i32 %a, [[SAFE]]
define spir_kernel void @unsigned_divides_by_one_for_zero(i32 %a, i32 %b) {
  %q = udiv i32 %a, %b
  ret void
}

; CHECK-LABEL: @signed_negates_for_minus_one
; CHECK: [[MINUS:%.*]] = icmp eq <2 x i64> {{.*}}, splat (i64 -1)
; CHECK: [[Q:%.*]] = sdiv <2 x i64> %a,
; CHECK: [[NEGATED:%.*]] = sub <2 x i64> zeroinitializer, [[Q]]
; CHECK: select <2 x i1> [[MINUS]], <2 x i64> [[NEGATED]], <2 x i64> [[Q]]
define spir_kernel void @signed_negates_for_minus_one(<2 x i64> %a, <2 x i64> %b) {
  %q = sdiv <2 x i64> %a, %b
  ret void
}

; CHECK-LABEL: @safe_constant_is_left_alone
; CHECK-NEXT: srem i32 %a, 7
define spir_kernel void @safe_constant_is_left_alone(i32 %a) {
  %q = srem i32 %a, 7
  ret void
}
