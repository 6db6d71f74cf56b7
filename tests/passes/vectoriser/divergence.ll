; RUN: weft-opt --run=print-shapes '%s' | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; CHECK-LABEL: shapes of joins
; CHECK: inner: uniform
; CHECK: outer: varying
define spir_kernel void @joins(i1 %flag) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %some = icmp ult i64 %id, 3
  br i1 %some, label %divergent, label %end
divergent:
  br i1 %flag, label %uniform, label %join
uniform:
  br label %join
join:
  %inner = phi i32 [ 1, %divergent ], [ 2, %uniform ]
  br label %end
end:
  %outer = phi i32 [ 0, %entry ], [ %inner, %join ]
  ret void
}

; CHECK-LABEL: shapes of leaves_at_different_times
; CHECK: counter: uniform
; CHECK: last: varying
define spir_kernel void @leaves_at_different_times() {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %loop
loop:
  %counter = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %counter, 1
  %again = icmp ult i64 %next, %id
  br i1 %again, label %loop, label %end
end:
  %last = phi i64 [ %counter, %loop ]
  ret void
}

; The exit's own condition is uniform, but only some work-items come to it.
; CHECK-LABEL: shapes of breaks_under_divergence
; CHECK: found: varying
define spir_kernel void @breaks_under_divergence(ptr addrspace(1) %p) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %loop
loop:
  %counter = phi i64 [ 0, %entry ], [ %next, %latch ]
  %mine = icmp uge i64 %counter, %id
  br i1 %mine, label %test, label %latch
test:
  %limit = load i64, ptr addrspace(1) %p
  %enough = icmp ugt i64 %counter, %limit
  br i1 %enough, label %end, label %latch
latch:
  %next = add i64 %counter, 1
  br label %loop
end:
  %found = phi i64 [ %counter, %test ]
  store i64 %found, ptr addrspace(1) %p
  ret void
}
