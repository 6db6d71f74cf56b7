; RUN: weft-opt --run=regions --local-size=8 '%s' | FileCheck '%s'

; Each region may get another step, so what depends on the step is made again after a barrier,
; though it is uniform, or comes from a value that must be carried.
; CHECK-LABEL: define void @k.region1
; CHECK: [[INDEX:%.+]] = load i64, {{.*}} !weft.carried
; CHECK-DAG: [[SIZE:%.+]] = call i64 @weft.step.size()
; CHECK-DAG: [[PLACE:%.+]] = call i64 @weft.step.index()
; CHECK-DAG: mul i64 [[SIZE]], 4
; CHECK-DAG: add i64 [[INDEX]], [[PLACE]]
; CHECK-NOT: !weft.carried
; CHECK: ret void
define spir_kernel void @k(ptr addrspace(1) %p) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i64, ptr addrspace(1) %p, i64 %id
  %index = load i64, ptr addrspace(1) %own
  %size = call i64 @weft.step.size()
  %place = call i64 @weft.step.index()
  %uniform = mul i64 %size, 4
  %varying = add i64 %index, %place
  call void @__weft_barrier()
  store i64 %uniform, ptr addrspace(1) %p
  store i64 %varying, ptr addrspace(1) %own
  ret void
}

declare i64 @_Z12get_local_idj(i32) memory(none)
declare i64 @weft.step.size() memory(none)
declare i64 @weft.step.index() memory(none)
declare void @__weft_barrier()
