; RUN: weft-opt --run=check-program '%s' | FileCheck '%s' --implicit-check-not="function '"

; CHECK: function 'missing(int)' is called but not defined
; CHECK: variable 'table' is used but not defined
; CHECK: function '{{even|odd}}' is recursive

@table = external addrspace(2) constant i32
declare void @_Z7missingi(i32)
declare void @never_called()
declare void @__weft_barrier() convergent

define void @even() {
  call void @odd()
  ret void
}

define void @odd() {
  call void @even()
  ret void
}

define spir_kernel void @kernel() {
  %value = load i32, ptr addrspace(2) @table
  call void @_Z7missingi(i32 %value)
  call void @__weft_barrier()
  call void @even()
  ret void
}
