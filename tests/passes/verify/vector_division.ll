; RUN: %not weft-opt --run=claim-lowered '%s' 2>&1 | FileCheck '%s'

; CHECK: expected no division of vectors, but found: %q = fdiv <2 x float>
define spir_kernel void @k(ptr addrspace(1) %p, <2 x float> %x) {
  %q = fdiv <2 x float> %x, splat (float 3.0)
  store <2 x float> %q, ptr addrspace(1) %p
  ret void
}
