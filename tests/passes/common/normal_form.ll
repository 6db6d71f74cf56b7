; RUN: weft-opt --run=normalise '%s' | FileCheck '%s'

; A cycle with two entries, each of which leads to itself and to the other. Both keep the value
; that they pass to themselves.
; CHECK-LABEL: @has_two_entries
; CHECK-NOT: %b.moved = phi {{.*}} [ %b.moved,
; CHECK: irr.guard:
; CHECK-NOT: %b.moved = phi {{.*}} [ %b.moved,
define spir_kernel void @has_two_entries(ptr addrspace(1) %p, i1 %start) {
entry:
  br i1 %start, label %first, label %second
first:
  %a = phi i32 [ 1, %entry ], [ %sum, %first ], [ %product, %second ]
  %sum = add i32 %a, 3
  %odd = trunc i32 %sum to i1
  br i1 %odd, label %first, label %test
test:
  %done = icmp ugt i32 %sum, 99
  br i1 %done, label %end, label %second
second:
  %b = phi i32 [ 2, %entry ], [ %product, %second ], [ %sum, %test ]
  %product = mul i32 %b, 5
  %small = icmp ult i32 %product, 50
  br i1 %small, label %second, label %first
end:
  store i32 %sum, ptr addrspace(1) %p
  ret void
}
