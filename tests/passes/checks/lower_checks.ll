; RUN: weft-opt --run=lower-checks '%s' | FileCheck '%s' --implicit-check-not='call {{.*}}@weft.check'

declare void @weft.check.call(...)
declare void @weft.check.fail(...)
declare void @weft.check.touch(...)

; The hook is loaded from the state, and gets it and the other operands as words.
; CHECK-LABEL: @calls_and_goes_on(
; CHECK: br i1 %wrong, label %[[RARE:.*]], label %[[REST:.*]], !prof
; CHECK: {{^}}[[RARE]]:
; CHECK-DAG: [[WORD:%.*]] = ptrtoint ptr addrspace(1) %p to i64
; CHECK-DAG: [[FIELD:%.*]] = getelementptr inbounds i8, ptr %state, i64 80
; CHECK: [[HOOK:%.*]] = load ptr, ptr [[FIELD]]
; CHECK-NEXT: call void [[HOOK]](ptr %state, i64 7, i64 [[WORD]])
; CHECK-NEXT: br label %[[REST]]
define spir_kernel void @calls_and_goes_on(ptr addrspace(1) %p, i1 %wrong, ptr %state) {
  call void (...) @weft.check.call(i1 %wrong, i64 80, ptr %state, i64 7, ptr addrspace(1) %p)
  ret void
}

; CHECK-LABEL: @fails_before_the_access(
; CHECK: br i1 %wrong,
; CHECK: call void %{{.*}}(ptr %state)
; CHECK-NEXT: unreachable
; CHECK: store i32 1
define spir_kernel void @fails_before_the_access(ptr addrspace(1) %p, i1 %wrong, ptr %state) {
  call void (...) @weft.check.fail(i1 %wrong, i64 72, ptr %state)
  store i32 1, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @drops_a_test_that_cannot_fail(
; CHECK-NEXT: ret void
define spir_kernel void @drops_a_test_that_cannot_fail(ptr %state) {
  call void (...) @weft.check.fail(i1 false, i64 72, ptr %state)
  ret void
}

; A write asks the driver only if the cell's mark is of this interval and another work-item.
; Otherwise it leaves its own mark, and a copy of what it wrote.
; CHECK-LABEL: @marks_a_write(
; CHECK-NOT: br i1
; CHECK: [[OLD:%.*]] = load i64, ptr [[CELL:%[0-9]+]]{{.*[[:space:]]+}}[[FRESH:%[0-9]+]] = or i64 [[INTERVAL:%[0-9]+]], %mark
; CHECK: icmp uge i64 [[OLD]], [[INTERVAL]]
; CHECK: xor i64 [[OLD]], %mark
; CHECK: br i1 {{.*}}, label %[[MARKED:.*]], label %[[FREE:.*]], !prof
; CHECK: {{^}}[[MARKED]]:
; CHECK: call void %{{.*}}(ptr %state, i64 %mark, i64 %item, i64 %{{.*}}, i64 4)
; CHECK: {{^}}[[FREE]]:
; CHECK-NEXT: store i64 [[FRESH]], ptr [[CELL]]
; CHECK-NEXT: [[WRITTEN:%.*]] = load i32, ptr addrspace(4) %p
; CHECK: [[WORD:%.*]] = zext i32 [[WRITTEN]] to i64
; CHECK: store i64 [[WORD]]
define spir_kernel void @marks_a_write(ptr addrspace(4) %p, i64 %mark, i64 %item, ptr %state) {
  call void (...) @weft.check.touch(ptr %state, i64 %mark, i64 %item, ptr addrspace(4) %p, i64 4, i64 3, i1 true)
  ret void
}

; An address that may lie elsewhere is first compared with the bounds of local memory.
; CHECK-LABEL: @tests_a_generic_address(
; CHECK: [[ADDRESS:%.*]] = ptrtoint ptr addrspace(4) %p to i64
; CHECK: [[OFFSET:%.*]] = sub i64 [[ADDRESS]],
; CHECK: [[LOCAL:%.*]] = icmp ult i64 [[OFFSET]],
; CHECK-NEXT: br i1 [[LOCAL]],
define spir_kernel void @tests_a_generic_address(ptr addrspace(4) %p, i64 %mark, ptr %state) {
  call void (...) @weft.check.touch(ptr %state, i64 %mark, i64 0, ptr addrspace(4) %p, i64 4, i64 0, i1 false)
  ret void
}
