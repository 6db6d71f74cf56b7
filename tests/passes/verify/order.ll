; A pass is refused if what it needs has not been given yet, or has been ended.
; DEFINE: %{run} = weft-opt --check-order '%s'
; DEFINE: %{regions} = inline,generic-pointers,lower-images,launch-facts,private-memory,regions

; RUN: %not %{run} --run=%{regions},widen 2>&1 | FileCheck '%s' --check-prefix=PLAN
; PLAN: at pass 'widen': it is out of order, as it needs a vector plan for each region

; RUN: %not %{run} --run=claim-lowered,widen-masks,simplify-loops 2>&1 \
; RUN:   | FileCheck '%s' --check-prefix=UNDONE
; UNDONE: at pass 'simplify-loops': it is out of order, as it needs no change yet that a simplification would undo

; RUN: %not %{run} --run=inline,safe-division 2>&1 | FileCheck '%s' --check-prefix=INLINED
; INLINED: at pass 'safe-division': it is out of order, as it needs functions as the front end left them

; RUN: %not %{run} --run=inline,simplify,wrap-products 2>&1 | FileCheck '%s' --check-prefix=OPTIMISED
; OPTIMISED: at pass 'wrap-products': it is out of order, as it needs code that LLVM has not yet optimised

; RUN: %not %{run} --run=%{regions},plan-factor,tidy-regions 2>&1 | FileCheck '%s' --check-prefix=STALE
; STALE: at pass 'tidy-regions': it is out of order, as it may change the code that the vector plans refer to

; The same passes run in the right order.
; RUN: %{run} --run=%{regions},plan-factor,widen | FileCheck '%s' --check-prefix=RUNS
; RUN: %{run} --run=claim-lowered,simplify-loops,widen-masks | FileCheck '%s' --check-prefix=RUNS
; RUN: %{run} --run=safe-division,inline,wrap-products,simplify | FileCheck '%s' --check-prefix=RUNS
; RUNS: store i32 1, ptr addrspace(1) %p

define spir_kernel void @k(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}
