; RUN: weft-opt --run=force-plan,widen,adce --interleave=2 '%s' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable
declare i64 @__weft_sub_group_ballot(i32, i32) convergent
declare i32 @weft.sub_group.reduce.i32(i32, i32, i32, i32) convergent

; A ballot is the same in all lanes, so a branch on it stays a branch.
; CHECK-LABEL: define i1 @vote.4x2x1
; CHECK: bitcast <8 x i1> {{.*}} to i8
; CHECK-NOT: masked
; CHECK: br i1 %any
; CHECK-NOT: masked
define spir_kernel void @vote(ptr addrspace(1) %p) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %address = getelementptr i32, ptr addrspace(1) %p, i64 %id
  %x = load i32, ptr addrspace(1) %address
  %lanes = call i64 @__weft_sub_group_ballot(i32 1, i32 %x)
  %any = icmp ne i64 %lanes, 0
  br i1 %any, label %write, label %end
write:
  store i32 1, ptr addrspace(1) %address
  br label %end
end:
  ret void
}

; Inactive lanes add zero, and eight lanes are halved three times.
; CHECK-LABEL: define i1 @masked_sum.4x2x1
; CHECK: select <8 x i1> {{.*}}, <8 x i32> zeroinitializer
; CHECK: add <4 x i32>
; CHECK: add <2 x i32>
; CHECK: add <1 x i32>
define spir_kernel void @masked_sum(ptr addrspace(1) %p) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %address = getelementptr i32, ptr addrspace(1) %p, i64 %id
  %x = load i32, ptr addrspace(1) %address
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %write, label %end
write:
  %sum = call i32 @weft.sub_group.reduce.i32(i32 0, i32 %x, i32 0, i32 64)
  store i32 %sum, ptr addrspace(1) %address
  br label %end
end:
  ret void
}
