; RUN: weft-opt --run=regions,adce --local-size=8 '%s' | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable
declare void @__weft_barrier() convergent

; A cheap value is recomputed, a uniform one kept once, and any other once for each work-item.
; CHECK-LABEL: define void @carries.region0
; CHECK-DAG: store i32 %shared, ptr @weft.shared
; CHECK-DAG: [[SLOT:%.*]] = getelementptr i32, ptr @weft.own, i64
; CHECK-DAG: store i32 %own, ptr [[SLOT]]
; CHECK-LABEL: define void @carries.region1
; CHECK-DAG: load i32, ptr @weft.shared
; CHECK-DAG: getelementptr i32, ptr @weft.own, i64
; CHECK-DAG: getelementptr i32, ptr addrspace(1) %p, i64 %id
define spir_kernel void @carries(ptr addrspace(1) %p) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr i32, ptr addrspace(1) %p, i64 %id
  %own = load i32, ptr addrspace(1) %address
  %shared = load i32, ptr addrspace(1) %p
  call void @__weft_barrier()
  %sum = add i32 %own, %shared
  store i32 %sum, ptr addrspace(1) %address
  ret void
}

; The region after a barrier in a loop says whether it came round to the barrier again.
; CHECK-LABEL: define void @loops.region1
; CHECK: store i32 1, ptr @weft.next
define spir_kernel void @loops(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__weft_barrier()
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A pointer that all work-items advance alike needs only a uniform counter.
; CHECK-LABEL: define void @advances.region1
; CHECK: load i64, ptr @weft.cursor.offset
; CHECK-NOT: load ptr
; CHECK: ret void
define spir_kernel void @advances(ptr addrspace(1) %p, i1 %again) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %start = getelementptr i32, ptr addrspace(1) %p, i64 %id
  br label %loop
loop:
  %cursor = phi ptr addrspace(1) [ %start, %entry ], [ %next, %loop ]
  call void @__weft_barrier()
  store i32 0, ptr addrspace(1) %cursor
  %next = getelementptr i32, ptr addrspace(1) %cursor, i64 8
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @returns_early.region1
; CHECK: getelementptr i32, ptr @weft.running
; CHECK: br i1 {{.*}}, label %finished
define spir_kernel void @returns_early(ptr addrspace(1) %p) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %spare = icmp ugt i64 %id, 4
  br i1 %spare, label %done, label %work
work:
  call void @__weft_barrier()
  store i64 %id, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
