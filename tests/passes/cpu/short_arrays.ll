; RUN: weft-opt --run=short-arrays,adce,sroa '%s' | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; CHECK-LABEL: @chooses_among_elements
; CHECK-NOT: alloca
; CHECK: [[FIRST:%.*]] = icmp eq i32 [[OFFSET:%.*]], 0
; CHECK: select i1 [[FIRST]], i32 7, i32 1
; CHECK: [[SECOND:%.*]] = icmp eq i32 [[OFFSET]], 4
; CHECK: select i1 [[SECOND]], i32 7, i32 2
define spir_kernel void @chooses_among_elements(ptr addrspace(1) %out) {
  %pair = alloca [2 x i32], align 4
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 1, ptr %pair
  store i32 2, ptr %second
  %id = call i64 @_Z12get_local_idj(i32 0)
  %element = getelementptr i32, ptr %pair, i64 %id
  store i32 7, ptr %element
  %value = load i32, ptr %element
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @leaves_uniform_indices_and_long_arrays
; CHECK-NOT: select
; CHECK: ret
define spir_kernel void @leaves_uniform_indices_and_long_arrays(i64 %i) {
  %short = alloca [2 x i32], align 4
  %long = alloca [64 x i32], align 4
  %id = call i64 @_Z12get_local_idj(i32 0)
  %shared = getelementptr i32, ptr %short, i64 %i
  store i32 7, ptr %shared
  %own = getelementptr i32, ptr %long, i64 %id
  store i32 7, ptr %own
  ret void
}
