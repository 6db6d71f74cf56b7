; RUN: weft-opt --run=grid-stride,regions '%s' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable
declare i64 @_Z15get_global_sizej(i32) memory(none) nounwind willreturn speculatable

; One iteration becomes a region, which only the work-items that are still looping run. One that
; goes on names that region as the next; one that leaves clears its flag.
; CHECK-LABEL: define void @fill.region2
; CHECK: getelementptr i32, ptr @weft.looping
; CHECK: store i32 1, ptr addrspace(1)
; CHECK-DAG: store i32 2, ptr @weft.next
; CHECK-DAG: store i32 0, ptr
; CHECK-LABEL: define void @fill.region3
define spir_kernel void @fill(ptr addrspace(1) %p, i64 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %size = call i64 @_Z15get_global_sizej(i32 0)
  br label %loop
loop:
  %i = phi i64 [ %id, %entry ], [ %next, %loop ]
  %address = getelementptr i32, ptr addrspace(1) %p, i64 %i
  store i32 1, ptr addrspace(1) %address
  %next = add i64 %i, %size
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
