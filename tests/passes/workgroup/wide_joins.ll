; Each line that starts with "; EACH" is written 101 times, with its number for "#".
; RUN: awk '!sub(/^ *; EACH/, "") { print; next } { for (i = 0; i < 101; ++i) { line = $0; gsub(/#/, i, line); print line } }' '%s' > '%t'
; RUN: weft-opt --run=classify-size,pieces '%t' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; The usual value is stored before the switch, and only the two edges that bring another store it.
; One of them has a condition, so the usual value must stay if the edge is not taken.
; CHECK-LABEL: @stores_only_what_changes
; CHECK: [[VARIABLE:%.*]] = alloca i64
; CHECK-NOT: alloca
; CHECK: store i64 %id, ptr [[VARIABLE]]
; CHECK-NOT: ptr [[VARIABLE]]
; CHECK-DAG: store i64 7, ptr [[VARIABLE]]
; CHECK-DAG: [[EITHER:%.*]] = select i1 %c, i64 %id, i64 8
; CHECK-DAG: store i64 [[EITHER]], ptr [[VARIABLE]]
; CHECK-NOT: ptr [[VARIABLE]]
; CHECK: join:
; CHECK-NEXT: %mask = phi i1
; CHECK: load i64, ptr [[VARIABLE]]
define spir_kernel void @stores_only_what_changes(ptr addrspace(1) %p, i1 %c) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  switch i64 %id, label %seven [
    i64 200, label %eight
    ; EACH i64 #, label %case#
  ]
  ; EACH case#: br label %join
seven:
  br label %join
eight:
  br i1 %c, label %case0, label %join
join:
  %x = phi i64
    ; EACH [ %id, %case# ],
    [ 7, %seven ], [ 8, %eight ]
  %mask = phi i1
    ; EACH [ true, %case# ],
    [ false, %seven ], [ true, %eight ]
  %result = select i1 %mask, i64 %x, i64 0
  store i64 %result, ptr addrspace(1) %p
  ret void
}

; A private variable would make it vary.
; CHECK-LABEL: @keeps_a_uniform_phi
; CHECK-NOT: alloca
; CHECK: %x = phi i64
define spir_kernel void @keeps_a_uniform_phi(ptr addrspace(1) %p, i64 %n) {
  switch i64 %n, label %seven [
    ; EACH i64 #, label %case#
  ]
  ; EACH case#: br label %join
seven:
  br label %join
join:
  %x = phi i64
    ; EACH [ %n, %case# ],
    [ 7, %seven ]
  store i64 %x, ptr addrspace(1) %p
  ret void
}
