; RUN: weft-opt --run=regions '%s' | FileCheck '%s'
; RUN: weft-opt --run=regions,group-loops --local-size=8 '%s' | FileCheck '%s' --check-prefix=LOOPS

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable
declare void @__weft_barrier() convergent

; Both `twice` and `i` are uniform, but work-items at a stop need not be in the same iteration.
; CHECK-DAG: @weft.twice = {{.*}} #[[SHARED:[0-9]+]]
; CHECK-DAG: @weft.i = {{.*}} #[[OWN:[0-9]+]]

; A work-item that arrives says so to the group, and notes where it is.
; CHECK-LABEL: define void @counts.region0
; CHECK: store i32 1, ptr @weft.wanted
; CHECK: [[PLACE:%.*]] = getelementptr i32, ptr @weft.waiting.at
; CHECK-NEXT: store i32 1, ptr [[PLACE]]

; Only those that are there go on. One that returns is at no stop.
; CHECK-LABEL: define void @counts.region1
; CHECK: getelementptr i32, ptr @weft.waiting.at
; CHECK: icmp eq i32 {{.*}}, 1
; CHECK: end:
; CHECK: [[PLACE:%.*]] = getelementptr i32, ptr @weft.waiting.at
; CHECK-NEXT: store i32 0, ptr [[PLACE]]

; CHECK-DAG: attributes #[[SHARED]] = { "weft-uniform" }
; CHECK-DAG: attributes #[[OWN]] = { "weft-per-item" }

; The group runs the region for as long as it is wanted.
; LOOPS: {{^}}stops:
; LOOPS-NEXT: load i32, ptr %weft.wanted
; LOOPS: {{^}}wanted:
; LOOPS-NEXT: store i32 0, ptr %weft.wanted
; LOOPS: br i1 {{.*}}, label %stops, label %stops.done
define spir_kernel void @counts(ptr addrspace(1) %p, i64 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %twice = add i64 %n, %n
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @__weft_barrier(), !weft.divergent !{}
  %next = add i64 %i, %twice
  %again = icmp ult i64 %next, %id
  br i1 %again, label %loop, label %end
end:
  ret void
}
