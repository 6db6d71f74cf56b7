; RUN: weft-opt --triple=nvptx64 --features= --run=wrapping-indices,separate-const-offset-from-gep '%s' \
; RUN:   | FileCheck '%s'

; CHECK-LABEL: @a_truncated_sum_keeps_its_constant
; CHECK-NOT: i64 400
define spir_kernel void @a_truncated_sum_keeps_its_constant(ptr %p, i32 %n) {
  %sum = add nsw i32 %n, 100
  %narrow = trunc i32 %sum to i8
  %index = sext i8 %narrow to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 0, ptr %element
  ret void
}

; CHECK-LABEL: @so_does_a_sum_that_may_wrap
; CHECK-NOT: i64 400
define spir_kernel void @so_does_a_sum_that_may_wrap(ptr %p, i8 %n) {
  %sum = add i8 %n, 100
  %index = sext i8 %sum to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 0, ptr %element
  ret void
}

; CHECK-LABEL: @one_that_cannot_wrap_gives_it_to_the_address
; CHECK: i64 400
define spir_kernel void @one_that_cannot_wrap_gives_it_to_the_address(ptr %p, i32 %n) {
  %sum = add nsw i32 %n, 100
  %index = sext i32 %sum to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 0, ptr %element
  ret void
}
