; RUN: weft-opt --run=force-plan,widen,adce --ordinary-launch --factor=16 --features=+avx512f '%s' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; A byte comes out of the aligned word that holds it.
; CHECK-LABEL: define i1 @looks_up_bytes.16x1x1
; CHECK: and <16 x i32> {{.*}}, splat (i32 3)
; CHECK: [[WORDS:%.*]] = call <16 x i32> @llvm.masked.gather
; CHECK: lshr <16 x i32> [[WORDS]]
; CHECK-NOT: extractelement
define spir_kernel void @looks_up_bytes(ptr addrspace(1) %p, ptr addrspace(1) %table) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %address = getelementptr i8, ptr addrspace(1) %p, i64 %id
  %byte = load i8, ptr addrspace(1) %address
  %index = zext i8 %byte to i64
  %entry = getelementptr i8, ptr addrspace(1) %table, i64 %index
  %replaced = load i8, ptr addrspace(1) %entry
  store i8 %replaced, ptr addrspace(1) %address
  ret void
}
