; RUN: weft-opt --run=arguments,forget-address-claims,launch-facts --local-size=16,1 --ordinary-launch '%s' | FileCheck '%s'

declare i64 @_Z14get_local_sizej(i32)
declare void @use(i64)
declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable
declare void @__weft_barrier() convergent

; CHECK-LABEL: @folds_what_the_launch_fixes
; CHECK: [[X:%.*]] = call range(i64 0, 16) i64 @_Z12get_local_idj(i32 0)
; CHECK: @use(i64 16)
; CHECK: @use(i64 1)
; CHECK: @use(i64 [[X]])
; CHECK: @use(i64 0)
define spir_kernel void @folds_what_the_launch_fixes() {
  %size = call i64 @_Z14get_local_sizej(i32 0)
  call void @use(i64 %size)
  %beyond = call i64 @_Z14get_local_sizej(i32 7)
  call void @use(i64 %beyond)
  %x = call i64 @_Z12get_local_idj(i32 0)
  call void @use(i64 %x)
  %y = call i64 @_Z12get_local_idj(i32 1)
  call void @use(i64 %y)
  ret void
}

; CHECK-LABEL: @selects_a_variable_dimension
; CHECK: [[FIRST:%.*]] = icmp eq i32 %d, 0
; CHECK: select i1 [[FIRST]], i64 16, i64 1
define spir_kernel void @selects_a_variable_dimension(i32 %d) {
  %size = call i64 @_Z14get_local_sizej(i32 %d)
  call void @use(i64 %size)
  ret void
}

; CHECK-LABEL: @barriers_lose_restrict(ptr addrspace(1) %p)
define spir_kernel void @barriers_lose_restrict(ptr addrspace(1) noalias %p) {
  call void @__weft_barrier()
  ret void
}

; CHECK-LABEL: @distinct_buffers_gain_it(ptr addrspace(1) noalias %p)
define spir_kernel void @distinct_buffers_gain_it(ptr addrspace(1) align 16 %p) {
  ret void
}
