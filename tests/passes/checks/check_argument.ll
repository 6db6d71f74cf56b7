; RUN: weft-opt --run=check-argument,print-metadata '%s' | FileCheck '%s'

; The state follows the kernel's 12 bytes of arguments, at the next multiple of 8.
; CHECK: : 4 bytes at 8
; CHECK-NEXT: : 8 bytes at 16
; CHECK: define spir_kernel void @k(ptr addrspace(1) noalias %p, i32 %n, ptr %0)
; CHECK-NEXT: store i32 %n, ptr addrspace(1) %p
define spir_kernel void @k(ptr addrspace(1) noalias %p, i32 %n) {
  store i32 %n, ptr addrspace(1) %p
  ret void
}
