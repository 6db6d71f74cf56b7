; RUN: weft-opt --run=force-plan,widen,adce,simplifycfg '%s' | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; CHECK: spins stays scalar

; CHECK-LABEL: define i1 @keeps_uniform_branches.4x1x1
; CHECK: br i1 %flag
; CHECK: store <4 x i64>
; CHECK-NOT: masked
; CHECK: ret i1 true
define spir_kernel void @keeps_uniform_branches(ptr addrspace(1) %p, i1 %flag) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br i1 %flag, label %write, label %end
write:
  %address = getelementptr i64, ptr addrspace(1) %p, i64 %id
  store i64 %id, ptr addrspace(1) %address
  br label %end
end:
  ret void
}

; The load would fault if no work-item wanted it, so its block is skipped.
; CHECK-LABEL: define i1 @blends_divergent_ones.4x1x1
; CHECK: %some = icmp ult <4 x i64>
; CHECK: [[ANY:%.*]] = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %some)
; CHECK: br i1 [[ANY]]
; CHECK: load i32, ptr addrspace(1) %q
; CHECK: select <4 x i1> %some, <4 x i32> {{.*}}, <4 x i32> splat (i32 7)
; CHECK: store <4 x i32>
define spir_kernel void @blends_divergent_ones(ptr addrspace(1) %p, ptr addrspace(1) %q) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %some = icmp ult i64 %id, 3
  br i1 %some, label %read, label %end
read:
  %loaded = load i32, ptr addrspace(1) %q
  br label %end
end:
  %value = phi i32 [ 7, %entry ], [ %loaded, %read ]
  %address = getelementptr i32, ptr addrspace(1) %p, i64 %id
  store i32 %value, ptr addrspace(1) %address
  ret void
}

; The counter stays a scalar, and each lane keeps the value with which it left.
; CHECK-LABEL: define i1 @masks_loops.4x1x1
; CHECK-DAG: phi <4 x i1> [ splat (i1 true)
; CHECK-DAG: phi i64 [ 0
; CHECK: select <4 x i1> {{.*}}, <4 x i64>
; CHECK: @llvm.vector.reduce.or.v4i1
define spir_kernel void @masks_loops(ptr addrspace(1) %p) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %loop
loop:
  %counter = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %counter, 2
  %again = icmp ult i64 %next, %id
  br i1 %again, label %loop, label %end
end:
  %address = getelementptr i64, ptr addrspace(1) %p, i64 %id
  store i64 %next, ptr addrspace(1) %address
  ret void
}

; CHECK-LABEL: define i1 @untangles_gotos.4x1x1
; CHECK: @llvm.vector.reduce.or.v4i1
define spir_kernel void @untangles_gotos(ptr addrspace(1) %p) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %odd = trunc i64 %id to i1
  br i1 %odd, label %one, label %other
one:
  %a = phi i64 [ %id, %entry ], [ %halved, %other ]
  %less = add i64 %a, -1
  br label %other
other:
  %b = phi i64 [ %id, %entry ], [ %less, %one ]
  %halved = lshr i64 %b, 1
  %again = icmp ugt i64 %halved, 1
  br i1 %again, label %one, label %end
end:
  %address = getelementptr i64, ptr addrspace(1) %p, i64 %id
  store i64 %b, ptr addrspace(1) %address
  ret void
}

define spir_kernel void @spins(ptr addrspace(1) %lock) {
entry:
  br label %loop
loop:
  %held = atomicrmw xchg ptr addrspace(1) %lock, i32 1 monotonic
  %wait = icmp ne i32 %held, 0
  br i1 %wait, label %loop, label %end
end:
  store atomic i32 0, ptr addrspace(1) %lock monotonic, align 4
  ret void
}
