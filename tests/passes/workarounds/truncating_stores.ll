; RUN: weft-opt --run=truncating-stores '%s' | FileCheck '%s' --implicit-check-not='call void (...)'

; CHECK: call void (...) @llvm.fake.use(<4 x i16> %narrow)
; CHECK-NEXT: call void @llvm.masked.store.v4i16
define spir_kernel void @narrows(ptr addrspace(1) %p, <4 x i32> %wide) {
  %mask = icmp eq <4 x i32> %wide, zeroinitializer
  %narrow = trunc <4 x i32> %wide to <4 x i16>
  call void @llvm.masked.store.v4i16.p1(<4 x i16> %narrow, ptr addrspace(1) %p, <4 x i1> %mask)
  %real = sitofp <4 x i32> %wide to <4 x float>
  call void @llvm.masked.store.v4f32.p1(<4 x float> %real, ptr addrspace(1) %p, <4 x i1> %mask)
  ret void
}
