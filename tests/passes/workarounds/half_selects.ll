; RUN: weft-opt --triple=aarch64-unknown-linux-gnu --run=half-selects '%s' | %llc | FileCheck '%s'

; CHECK: csel {{.*}}, vs
define half @chooses_on_overflow(i32 %a, i32 %b, half %x, half %y) {
  %sum = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %overflows = extractvalue {i32, i1} %sum, 1
  %chosen = select i1 %overflows, half %x, half %y
  ret half %chosen
}
