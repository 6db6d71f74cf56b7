; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-shared-memory '%s' | FileCheck '%s'

@small = internal addrspace(3) global [4 x i32] undef, align 4
@byte = internal addrspace(3) global i8 undef, align 1
@rest = internal addrspace(3) global [12287 x i32] undef, align 4
@large = internal addrspace(3) global [12289 x i32] undef, align 4
@compared = internal addrspace(3) global i32 undef, align 4

; CHECK: @shared.static = internal addrspace(3) global [49152 x i8] undef, align 128
; CHECK: @shared.dynamic = external addrspace(3) global [0 x i8], align 128

; CHECK-LABEL: @a_small_variable_stays
; CHECK-NEXT: ptr addrspace(3) @small
define spir_kernel void @a_small_variable_stays() {
  store i32 1, ptr addrspace(3) @small
  ret void
}

; CHECK-LABEL: @variables_at_the_limit_share_an_array
; CHECK-NEXT: ptr addrspace(3) @shared.static
; CHECK-NEXT: ptr addrspace(3) @shared.static, i64 4)
define spir_kernel void @variables_at_the_limit_share_an_array() {
  store i8 1, ptr addrspace(3) @byte
  store i32 1, ptr addrspace(3) @rest
  ret void
}

; CHECK-LABEL: @variables_beyond_the_limit_are_dynamic
; CHECK-NEXT: ptr addrspace(3) @shared.dynamic
define spir_kernel void @variables_beyond_the_limit_are_dynamic() {
  store i32 1, ptr addrspace(3) @large
  ret void
}

; CHECK-LABEL: @nothing_lies_at_null_if_the_kernel_could_tell
; CHECK-NEXT: ptr addrspace(3) @shared.dynamic, i64 128)
define spir_kernel void @nothing_lies_at_null_if_the_kernel_could_tell() {
  %isNull = icmp eq ptr addrspace(3) @compared, null
  ret void
}
