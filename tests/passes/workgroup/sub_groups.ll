; RUN: weft-opt --run=launch-facts,sub-groups,instsimplify --ordinary-launch --local-size=32,2 '%s' \
; RUN:   | FileCheck '%s' --check-prefix=ROWS
; RUN: weft-opt --run=launch-facts,sub-groups,instsimplify --ordinary-launch --local-size=5,6 '%s' \
; RUN:   | FileCheck '%s' --check-prefix=FLAT

declare i64 @_Z12get_local_idj(i32)
declare i64 @__weft_sub_group_id()

; Rows of whole sub-groups stay as they are.
; ROWS-NOT: div
; ROWS: [[SUB_GROUP:%.*]] = lshr i64 {{.*}}, 4
; ROWS: [[Y:%.*]] = call range(i64 0, 2) i64 @_Z12get_local_idj(i32 1)
; ROWS: add i64 [[SUB_GROUP]], [[Y]]

; Other groups become one row.
; FLAT: [[PLACE:%.*]] = call range(i64 0, 30) i64 @_Z12get_local_idj(i32 0)
; FLAT-NOT: @_Z12get_local_idj
; FLAT: udiv i32 {{.*}}, 5
; FLAT: lshr i64 [[PLACE]], 4
; FLAT-NOT: call {{.*}} @_Z12get_local_idj
define spir_kernel void @ids(ptr addrspace(1) %p) {
  %sub_group = call i64 @__weft_sub_group_id()
  %y = call i64 @_Z12get_local_idj(i32 1)
  %sum = add i64 %sub_group, %y
  store i64 %sum, ptr addrspace(1) %p
  ret void
}
