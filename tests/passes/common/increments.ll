; RUN: weft-opt --run=print-metadata '%s' | FileCheck '%s' --match-full-lines

declare i64 @_Z13get_global_idj(i32)

define i64 @times(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  ret i64 %product
}

; The increment meets the id after a variable, a cast and a call.
; CHECK: int increment: 4 bytes at 0, an increment
; CHECK-NEXT: long start: 8 bytes at 8
; CHECK-NEXT: long count: 8 bytes at 16
define spir_kernel void @slice(i32 %increment, i64 %start, i64 %count)
    !kernel_arg_name !{!"increment", !"start", !"count"} !kernel_arg_type !{!"int", !"long", !"long"} {
  %variable = alloca i32
  store i32 %increment, ptr %variable
  %loaded = load i32, ptr %variable
  %wide = sext i32 %loaded to i64
  %id = call i64 @_Z13get_global_idj(i32 0)
  %shifted = add i64 %id, %start
  %index = call i64 @times(i64 %shifted, i64 %wide)
  %total = mul i64 %count, %start
  ret void
}
