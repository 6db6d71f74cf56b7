; RUN: weft-opt --run=wrap-products '%s' | FileCheck '%s'

; CHECK-LABEL: @a_hash_wraps_though_it_picks_a_bucket
; CHECK: %product = mul i32
; CHECK: %hash = add i32
define spir_kernel void @a_hash_wraps_though_it_picks_a_bucket(ptr %table, i32 %id) {
  %product = mul nsw i32 %id, 1103515245
  %hash = add nsw i32 %product, 12345
  %bucket = and i32 %hash, 255
  %place = getelementptr i32, ptr %table, i32 %bucket
  %value = load i32, ptr %place
  store i32 %value, ptr %table
  ret void
}

; CHECK-LABEL: @indices_bounds_and_sums_keep_their_flags
; CHECK: %row = mul nsw i32
; CHECK: %index = add nsw i32
; CHECK: %end = mul nsw i32
; CHECK: %next = add nsw i32
define spir_kernel void @indices_bounds_and_sums_keep_their_flags(
    ptr %p, i32 %x, i32 %y, i32 %width) {
  %row = mul nsw i32 %y, %width
  %index = add nsw i32 %row, %x
  %wide = sext i32 %index to i64
  %place = getelementptr i32, ptr %p, i64 %wide
  store i32 %index, ptr %place
  %end = mul nsw i32 %x, 4
  %inside = icmp slt i32 %end, %width
  %next = add nsw i32 %x, 1
  %wrapped = srem i32 %next, %width
  %result = select i1 %inside, i32 %wrapped, i32 0
  store i32 %result, ptr %p
  ret void
}
