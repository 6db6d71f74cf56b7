; RUN: %split-file '%s' '%t'

;--- values.ll
; RUN: weft-opt --run=perturb,instsimplify '%t/values.ll' | FileCheck '%s' --check-prefix=VALUES
declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

define spir_kernel void @k(ptr addrspace(1) %p) {
  ; A variable starts with all bits set, and no mark of its lifetime undoes that.
  ; VALUES: @llvm.memset{{.*}} %unset, i8 -1, i64 12,
  ; VALUES-NOT: call void @llvm.lifetime
  %unset = alloca [3 x i32]
  call void @llvm.lifetime.start.p0(ptr %unset)

  ; VALUES: store volatile <4 x i32> <i32 1, i32 2, i32 3, i32 -1>
  %padded = shufflevector <3 x i32> <i32 1, i32 2, i32 3>, <3 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  store volatile <4 x i32> %padded, ptr addrspace(1) %p

  ; LLVM folds the minimum of the two zeros to the negative one.
  ; VALUES-NEXT: store volatile float 0.0
  ; VALUES-NEXT: store volatile float 1.0
  %zero = call float @llvm.minnum.f32(float 0.0, float -0.0)
  store volatile float %zero, ptr addrspace(1) %p
  %one = call float @llvm.minnum.f32(float 1.0, float 2.0)
  store volatile float %one, ptr addrspace(1) %p

  ; The kernel cannot see its group, so its ids stay.
  ; VALUES-NEXT: %id = call i64 @_Z13get_global_idj(i32 0)
  ; VALUES-NEXT: store volatile i64 %id
  %id = call i64 @_Z13get_global_idj(i32 0)
  store volatile i64 %id, ptr addrspace(1) %p
  ret void
}

;--- ids.ll
; RUN: weft-opt --run=perturb,early-cse '%t/ids.ll' | FileCheck '%s' --check-prefix=IDS
declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; The id becomes `size + ~id`, which is `size - 1 - id`.
; IDS-DAG: [[ID:%.*]] = call i64 @_Z12get_local_idj(i32 1)
; IDS-DAG: [[SIZE:%.*]] = call i64 @_Z14get_local_sizej(i32 1)
; IDS-DAG: [[INVERSE:%.*]] = xor i64 [[ID]], -1
; IDS: [[REVERSED:%.*]] = add i64 [[SIZE]], [[INVERSE]]
; IDS-NEXT: store i64 [[REVERSED]]
define spir_kernel void @k(ptr addrspace(1) %p) {
  %id = call i64 @_Z12get_local_idj(i32 1)
  store i64 %id, ptr addrspace(1) %p
  ret void
}
