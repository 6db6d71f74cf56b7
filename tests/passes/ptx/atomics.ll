; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-atomics '%s' | FileCheck '%s'

; CHECK-LABEL: @the_widest_scope_is_the_device_and_local_memory_needs_the_block
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %g, i32 1 syncscope("device") monotonic
; CHECK-NEXT: load atomic i32, ptr addrspace(3) %l syncscope("block") acquire
; CHECK-NEXT: fence syncscope("block") release
define spir_kernel void @the_widest_scope_is_the_device_and_local_memory_needs_the_block(
    ptr addrspace(1) %g, ptr addrspace(3) %l) {
  %a = atomicrmw add ptr addrspace(1) %g, i32 1 monotonic
  %b = load atomic i32, ptr addrspace(3) %l acquire, align 4
  fence syncscope("workgroup") release
  ret void
}

; CHECK-LABEL: @an_ordered_update_gets_fences
; CHECK-NEXT: fence syncscope("device") seq_cst
; CHECK-NEXT: atomicrmw xchg {{.*}} monotonic
; CHECK-NEXT: fence syncscope("device") acquire
define spir_kernel void @an_ordered_update_gets_fences(ptr addrspace(1) %g) {
  %a = atomicrmw xchg ptr addrspace(1) %g, i32 1 seq_cst
  ret void
}

; CHECK-LABEL: @a_tiny_float_is_not_added_with_the_instruction_that_flushes
; CHECK: fcmp olt float {{.*}}, 0x39B0000000000000
; CHECK-DAG: cmpxchg ptr addrspace(1) %g, i32 -2147483648
; CHECK-DAG: atomicrmw fsub ptr addrspace(1) %g
; CHECK-DAG: atomicrmw fadd ptr addrspace(1) %g
define spir_kernel void @a_tiny_float_is_not_added_with_the_instruction_that_flushes(
    ptr addrspace(1) %g, float %x) {
  %a = atomicrmw fadd ptr addrspace(1) %g, float %x monotonic
  ret void
}

; CHECK-LABEL: @private_memory_has_no_atomics
; CHECK-NOT: atomicrmw
; CHECK-NOT: cmpxchg
; CHECK: ret void
define spir_kernel void @private_memory_has_no_atomics(i32 %i) {
  %array = alloca [4 x i32]
  %element = getelementptr i32, ptr %array, i32 %i
  %a = atomicrmw add ptr %element, i32 1 seq_cst
  %b = cmpxchg ptr %element, i32 1, i32 2 seq_cst seq_cst
  ret void
}
