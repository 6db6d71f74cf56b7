; RUN: weft-opt --run=inline-verbatim '%s' | FileCheck '%s'

; CHECK: @table = addrspace(2) constant
@table = addrspace(2) constant [2 x i32] [i32 1, i32 2]

; CHECK: declare i32 @look_up(
define i32 @look_up(i64 %i) {
  %element = getelementptr inbounds i32, ptr addrspace(2) @table, i64 %i
  %value = load i32, ptr addrspace(2) %element
  ret i32 %value
}

define void @clear(ptr byval([2 x i32]) %pair) {
  store i32 0, ptr %pair
  ret void
}

; CHECK: define void @rare_path(
define void @rare_path() noinline {
  ret void
}

; CHECK-LABEL: define spir_kernel void @k(
; CHECK-DAG: [[COPY:%.*]] = alloca [2 x i32], {{.*}} !weft.name [[PAIR:![0-9]+]]
; CHECK-DAG: %own = alloca [2 x i32], {{.*}} !weft.name [[OWN:![0-9]+]]
define spir_kernel void @k(ptr addrspace(1) %p, i64 %i) {
  %own = alloca [2 x i32]

  ; A read outside a constant array stays, and an address loses its claim to be in bounds.
  ; CHECK: [[VALUE:%.*]] = load i32, ptr addrspace(2) {{.*}}@table
  ; CHECK: %place = getelementptr i32, ptr addrspace(1) %p, i64 %i
  ; CHECK: store i32 [[VALUE]], ptr addrspace(1) %place
  %outside = call i32 @look_up(i64 5)
  %place = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %i
  store i32 %outside, ptr addrspace(1) %place

  ; A struct argument is copied to a variable that has the parameter's name.
  ; CHECK: @llvm.memcpy{{.*}} [[COPY]], ptr {{.*}}%own, i64 8,
  ; CHECK: store i32 0, ptr [[COPY]]
  call void @clear(ptr byval([2 x i32]) %own)

  ; CHECK: call void @rare_path()
  call void @rare_path()
  ret void
}

; CHECK-DAG: [[PAIR]] = !{!"pair"}
; CHECK-DAG: [[OWN]] = !{!"own"}
