; RUN: weft-opt --triple=aarch64-linux-gnu --features=+neon --run=half-selects '%s' \
; RUN:   | sed s/spir_kernel// | %llc | FileCheck '%s'

; CHECK: csel {{.*}}, vs
define spir_kernel void @chooses_on_overflow(ptr addrspace(1) %p, i32 %a, i32 %b, half %x, half %y) {
  %sum = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %overflows = extractvalue {i32, i1} %sum, 1
  %chosen = select i1 %overflows, half %x, half %y
  store half %chosen, ptr addrspace(1) %p
  ret void
}
