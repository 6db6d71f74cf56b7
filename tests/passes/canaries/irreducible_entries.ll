; RUN: %opt -S -passes=fix-irreducible -disable-verify '%s' | FileCheck '%s'

; An entry that leads to itself loses the value that it passes. The phi should take %product from
; %second.
; CHECK-LABEL: @repeats_an_entry
; CHECK: %factor.moved = phi i32 {{.*}}[ %factor.moved, %second ]
define void @repeats_an_entry(ptr %p, i1 %start, i1 %again) {
entry:
  br i1 %start, label %to.first, label %to.second
to.first:
  br label %first
to.second:
  br label %second
first:
  br label %second
second:
  %factor = phi i32 [ 2, %to.second ], [ %product, %second ], [ 3, %first ]
  %product = mul i32 %factor, 5
  store volatile i32 %product, ptr %p
  br i1 %again, label %second, label %back
back:
  br label %first
}

; %second leads to both entries. It stays a predecessor of %first, whose phi should still have a
; value for it.
; CHECK-LABEL: @leads_to_both_entries
; CHECK: {{^}}first: ; preds = {{.*}}%second
; CHECK-NEXT: %a = phi i32
; CHECK-NOT: %second
; CHECK-NEXT: store volatile i32 %a
define void @leads_to_both_entries(ptr %p, i1 %start, i1 %again) {
entry:
  br i1 %start, label %first, label %second
first:
  %a = phi i32 [ 1, %entry ], [ 2, %second ], [ 3, %first ]
  store volatile i32 %a, ptr %p
  br i1 %again, label %first, label %between
between:
  br label %second
second:
  br i1 %again, label %second, label %first
}
