; RUN: weft-opt --run=batch-chains '%s' | FileCheck '%s'

; Eight sums of four registers each do not fit sixteen, so the loop runs twice.
; CHECK-LABEL: @sums
; CHECK: loop.batch:
; CHECK-COUNT-4: fmul <32 x float>
; CHECK-NOT: fmul
; CHECK: {{^}}loop:
; CHECK-COUNT-4: fmul <32 x float>
; CHECK-NOT: fmul
; CHECK: store volatile <32 x float> %next0.batch
; CHECK: store volatile <32 x float> %next7,
define spir_kernel void @sums(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %sum0 = phi <32 x float> [ splat (float 2.0), %entry ], [ %next0, %loop ]
  %sum1 = phi <32 x float> [ splat (float 3.0), %entry ], [ %next1, %loop ]
  %sum2 = phi <32 x float> [ splat (float 4.0), %entry ], [ %next2, %loop ]
  %sum3 = phi <32 x float> [ splat (float 5.0), %entry ], [ %next3, %loop ]
  %sum4 = phi <32 x float> [ splat (float 6.0), %entry ], [ %next4, %loop ]
  %sum5 = phi <32 x float> [ splat (float 7.0), %entry ], [ %next5, %loop ]
  %sum6 = phi <32 x float> [ splat (float 8.0), %entry ], [ %next6, %loop ]
  %sum7 = phi <32 x float> [ splat (float 9.0), %entry ], [ %next7, %loop ]
  %more0 = fadd <32 x float> %sum0, splat (float 1.0)
  %next0 = fmul <32 x float> %more0, %more0
  %more1 = fadd <32 x float> %sum1, splat (float 1.0)
  %next1 = fmul <32 x float> %more1, %more1
  %more2 = fadd <32 x float> %sum2, splat (float 1.0)
  %next2 = fmul <32 x float> %more2, %more2
  %more3 = fadd <32 x float> %sum3, splat (float 1.0)
  %next3 = fmul <32 x float> %more3, %more3
  %more4 = fadd <32 x float> %sum4, splat (float 1.0)
  %next4 = fmul <32 x float> %more4, %more4
  %more5 = fadd <32 x float> %sum5, splat (float 1.0)
  %next5 = fmul <32 x float> %more5, %more5
  %more6 = fadd <32 x float> %sum6, splat (float 1.0)
  %next6 = fmul <32 x float> %more6, %more6
  %more7 = fadd <32 x float> %sum7, splat (float 1.0)
  %next7 = fmul <32 x float> %more7, %more7
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, %n
  br i1 %again, label %loop, label %end
end:
  store volatile <32 x float> %next0, ptr addrspace(1) %p
  store volatile <32 x float> %next1, ptr addrspace(1) %p
  store volatile <32 x float> %next2, ptr addrspace(1) %p
  store volatile <32 x float> %next3, ptr addrspace(1) %p
  store volatile <32 x float> %next4, ptr addrspace(1) %p
  store volatile <32 x float> %next5, ptr addrspace(1) %p
  store volatile <32 x float> %next6, ptr addrspace(1) %p
  store volatile <32 x float> %next7, ptr addrspace(1) %p
  ret void
}
