; Each kernel breaks one of the invariants that `claim-lowered` says it gives.
; RUN: %split-file '%s' '%t'
; DEFINE: %{rule} =
; DEFINE: %{refuse} = %not weft-opt --run=claim-lowered '%t/%{rule}.ll' 2>&1 \
; DEFINE:   | FileCheck '%s' --check-prefixes=CHECK,%{rule}

; CHECK: internal compiler error in kernel 'k', at pass 'claim-lowered': in 'k', expected

;--- CALL.ll
; REDEFINE: %{rule} = CALL
; RUN: %{refuse}
; CALL-SAME: no call but to a declaration or a noinline function, but found: call void @helper()
define void @helper() {
  ret void
}
define spir_kernel void @k() {
  call void @helper()
  ret void
}

;--- SPACE.ll
; REDEFINE: %{rule} = SPACE
; RUN: %{refuse}
; SPACE-SAME: no query of a generic pointer's address space, but found: %space =
declare i32 @__weft_address_space_of(ptr addrspace(4))
define spir_kernel void @k() {
  %space = call i32 @__weft_address_space_of(ptr addrspace(4) null)
  ret void
}

;--- IMAGE.ll
; REDEFINE: %{rule} = IMAGE
; RUN: %{refuse}
; IMAGE-SAME: no call of an image function, but found: %width =
declare i32 @_Z15get_image_width14ocl_image1d_ro(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0))
define spir_kernel void @k(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %image) {
  %width = call i32 @_Z15get_image_width14ocl_image1d_ro(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %image)
  ret void
}

;--- VARIABLE.ll
; REDEFINE: %{rule} = VARIABLE
; RUN: %{refuse}
; VARIABLE-SAME: work-item functions of dimension 0, 1 or 2 only, but found: %unknown =
declare i64 @_Z13get_global_idj(i32)
define spir_kernel void @k(i32 %dimension) {
  %unknown = call i64 @_Z13get_global_idj(i32 %dimension)
  ret void
}

;--- FOURTH.ll
; REDEFINE: %{rule} = FOURTH
; RUN: %{refuse}
; FOURTH-SAME: work-item functions of dimension 0, 1 or 2 only, but found: %fourth =
declare i64 @_Z13get_global_idj(i32)
define spir_kernel void @k() {
  %third = call i64 @_Z13get_global_idj(i32 2)
  %fourth = call i64 @_Z13get_global_idj(i32 3)
  ret void
}

;--- STACK.ll
; REDEFINE: %{rule} = STACK
; RUN: %{refuse}
; STACK-SAME: no private variable on the stack, but found: %variable =
define spir_kernel void @k() {
  %variable = alloca i32
  ret void
}

;--- BARRIER.ll
; REDEFINE: %{rule} = BARRIER
; RUN: %{refuse}
; BARRIER-SAME: regions, with no barrier in them, but found: call void @__weft_barrier()
declare void @__weft_barrier()
define spir_kernel void @k() {
  call void @__weft_barrier()
  ret void
}

;--- COLLECTIVE.ll
; REDEFINE: %{rule} = COLLECTIVE
; RUN: %{refuse}
; COLLECTIVE-SAME: no sub-group function, but found: call void @__weft_sub_group_barrier(
declare void @__weft_sub_group_barrier(i32)
define spir_kernel void @k() {
  call void @__weft_sub_group_barrier(i32 0)
  ret void
}

;--- PRIMITIVE.ll
; REDEFINE: %{rule} = PRIMITIVE
; RUN: %{refuse}
; PRIMITIVE-SAME: no primitive and no scratch variable, but found: %id =
declare i64 @_Z13get_global_idj(i32)
define spir_kernel void @k() {
  %id = call i64 @_Z13get_global_idj(i32 0)
  ret void
}

;--- SCRATCH.ll
; REDEFINE: %{rule} = SCRATCH
; RUN: %{refuse}
; SCRATCH-SAME: no primitive and no scratch variable, but found: store i32 0, ptr @weft.kept
@weft.kept = external global i32 "weft-uniform"
define spir_kernel void @k() {
  store i32 0, ptr @weft.kept
  ret void
}
