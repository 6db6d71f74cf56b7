; RUN: weft-opt --run=regions,choose-steps --local-size=256 --ordinary-launch '%s' | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; A step takes one cache line from each of eight streams.
; CHECK-LABEL: define i1 @far_apart.region0.8x2x1
define spir_kernel void @far_apart(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %p0 = getelementptr float, ptr addrspace(1) %p, i64 %x
  %sum0 = load float, ptr addrspace(1) %p0
  %p1 = getelementptr float, ptr addrspace(1) %p0, i64 4096
  %v1 = load float, ptr addrspace(1) %p1
  %sum1 = fadd float %sum0, %v1
  %p2 = getelementptr float, ptr addrspace(1) %p0, i64 8192
  %v2 = load float, ptr addrspace(1) %p2
  %sum2 = fadd float %sum1, %v2
  %p3 = getelementptr float, ptr addrspace(1) %p0, i64 12288
  %v3 = load float, ptr addrspace(1) %p3
  %sum3 = fadd float %sum2, %v3
  %p4 = getelementptr float, ptr addrspace(1) %p0, i64 16384
  %v4 = load float, ptr addrspace(1) %p4
  %sum4 = fadd float %sum3, %v4
  %p5 = getelementptr float, ptr addrspace(1) %p0, i64 20480
  %v5 = load float, ptr addrspace(1) %p5
  %sum5 = fadd float %sum4, %v5
  %p6 = getelementptr float, ptr addrspace(1) %p0, i64 24576
  %v6 = load float, ptr addrspace(1) %p6
  %sum6 = fadd float %sum5, %v6
  %p7 = getelementptr float, ptr addrspace(1) %p0, i64 28672
  %v7 = load float, ptr addrspace(1) %p7
  %sum7 = fadd float %sum6, %v7
  %place = getelementptr float, ptr addrspace(1) %out, i64 %x
  store float %sum7, ptr addrspace(1) %place
  ret void
}

; Neighbours share their lines, so a longer step costs nothing.
; CHECK-LABEL: define i1 @stencil.region0.8x4x1
define spir_kernel void @stencil(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %p0 = getelementptr float, ptr addrspace(1) %p, i64 %x
  %sum0 = load float, ptr addrspace(1) %p0
  %p1 = getelementptr float, ptr addrspace(1) %p0, i64 1
  %v1 = load float, ptr addrspace(1) %p1
  %sum1 = fadd float %sum0, %v1
  %p2 = getelementptr float, ptr addrspace(1) %p0, i64 2
  %v2 = load float, ptr addrspace(1) %p2
  %sum2 = fadd float %sum1, %v2
  %p3 = getelementptr float, ptr addrspace(1) %p0, i64 3
  %v3 = load float, ptr addrspace(1) %p3
  %sum3 = fadd float %sum2, %v3
  %p4 = getelementptr float, ptr addrspace(1) %p0, i64 4
  %v4 = load float, ptr addrspace(1) %p4
  %sum4 = fadd float %sum3, %v4
  %p5 = getelementptr float, ptr addrspace(1) %p0, i64 5
  %v5 = load float, ptr addrspace(1) %p5
  %sum5 = fadd float %sum4, %v5
  %p6 = getelementptr float, ptr addrspace(1) %p0, i64 6
  %v6 = load float, ptr addrspace(1) %p6
  %sum6 = fadd float %sum5, %v6
  %p7 = getelementptr float, ptr addrspace(1) %p0, i64 7
  %v7 = load float, ptr addrspace(1) %p7
  %sum7 = fadd float %sum6, %v7
  %place = getelementptr float, ptr addrspace(1) %out, i64 %x
  store float %sum7, ptr addrspace(1) %place
  ret void
}
