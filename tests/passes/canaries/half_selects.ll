; RUN: %not --crash %llc -mtriple=aarch64 -o /dev/null '%s' 2>&1 | FileCheck '%s'
; RUN: %llc -mtriple=aarch64 -mattr=+fullfp16 -o /dev/null '%s'

; CHECK: Cannot select
define half @chooses_on_overflow(i32 %a, i32 %b, half %x, half %y) {
  %sum = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %overflows = extractvalue {i32, i1} %sum, 1
  %chosen = select i1 %overflows, half %x, half %y
  ret half %chosen
}
