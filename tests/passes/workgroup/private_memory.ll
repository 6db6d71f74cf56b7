; RUN: weft-opt --run=private-memory,instsimplify --local-size=32 '%s' | FileCheck '%s'

; CHECK: @weft.brief = external global [32 x i8], align 4 [[STEP:#[0-9]+]]
; CHECK: @weft.lasting = external global [32 x i8], align 4 [[ITEM:#[0-9]+]]

declare void @opaque(ptr)
declare void @__weft_barrier() convergent

; CHECK-LABEL: @interleaves_by_step
; CHECK: [[INDEX:%.*]] = call i64 @weft.step.index()
; CHECK: [[SIZE:%.*]] = call i64 @weft.step.size()
; CHECK-DAG: [[ELEMENT:%.*]] = mul i64 {{.*}}, [[SIZE]]
; CHECK-DAG: [[LANE:%.*]] = mul i64 [[INDEX]], 4
; CHECK: [[PLACE:%.*]] = add i64 [[ELEMENT]], [[LANE]]
; CHECK: getelementptr i8, ptr @weft.brief, i64 [[PLACE]]
define spir_kernel void @interleaves_by_step(i64 %i) {
  %brief = alloca [8 x i32], align 4
  %element = getelementptr i32, ptr %brief, i64 %i
  store i32 1, ptr %element
  ret void
}

; 32 work-items are padded to 48.
; CHECK-LABEL: @interleaves_by_item_across_a_barrier
; CHECK: mul i64 {{.*}}, 48
; CHECK: getelementptr i8, ptr @weft.lasting
define spir_kernel void @interleaves_by_item_across_a_barrier(i64 %i) {
  %lasting = alloca [8 x i32], align 4
  call void @__weft_barrier()
  %element = getelementptr i32, ptr %lasting, i64 %i
  store i32 1, ptr %element
  ret void
}

; CHECK-LABEL: @keeps_an_escaping_array_whole
; CHECK: [[OWN:%.*]] = getelementptr [32 x i8], ptr @weft.passed, i64
; CHECK: @opaque(ptr [[OWN]])
define spir_kernel void @keeps_an_escaping_array_whole() {
  %passed = alloca [8 x i32], align 4
  call void @opaque(ptr %passed)
  ret void
}

; CHECK-DAG: attributes [[STEP]] = { "weft-per-step" }
; CHECK-DAG: attributes [[ITEM]] = { "weft-per-item" }
