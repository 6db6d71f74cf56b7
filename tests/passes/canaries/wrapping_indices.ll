; RUN: %llc -mtriple=nvptx64 -mcpu=sm_75 < '%s' | FileCheck '%s'

; Both store 400 bytes behind `p[(char)n]`, which is wrong for n = 100. They should add 100 before
; they extend the sign, and have no offset in the address.

; CHECK-LABEL: .func truncates_a_sum(
; CHECK: st.b32 [%rd{{[0-9]+}}+400]
define void @truncates_a_sum(ptr %p, i32 %n) {
  %sum = add nsw i32 %n, 100
  %narrow = trunc i32 %sum to i8
  %index = sext i8 %narrow to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 0, ptr %element
  ret void
}

; CHECK-LABEL: .func lets_a_sum_wrap(
; CHECK: st.b32 [%rd{{[0-9]+}}+400]
define void @lets_a_sum_wrap(ptr %p, i8 %n) {
  %sum = add i8 %n, 100
  %index = sext i8 %sum to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 0, ptr %element
  ret void
}
