; DEFINE: %{explain} = weft-opt --explain --ordinary-launch '%s' \
; DEFINE:   --run=source-lines,regions,plan-factor,explain

; Each region is reported at the line where it starts, and slow code at its own, with the source.
; RUN: %{explain} --local-size=64 | FileCheck '%s'
; CHECK: k.cl:1: remark: kernel 'k' has 2 regions in work-groups of 64x1x1
; CHECK-NEXT: k.cl:1: remark: region 1, from the start, runs 8 work-items at once: 1 vector of 8 lanes
; CHECK-NEXT: note: 8 lanes fill a 256-bit register
; CHECK: k.cl:3:3: remark: region 2, from this barrier, runs
; CHECK: k.cl:4:3: remark: {{.*}}scatter
; CHECK-NEXT: 4 | p[i * i] = 2;
; CHECK-NEXT: | ^
; CHECK-NEXT: hint:

; A region that stays scalar has a reason and a remedy.
; RUN: %{explain} --local-size=1 | FileCheck '%s' --check-prefix=LONE
; LONE: region 1, from the start, runs one work-item at a time, because a row of the work-group has only one work-item
; LONE: hint: launch work-groups that are 8 or more work-items wide

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable
declare void @__weft_barrier() convergent

define spir_kernel void @k(ptr addrspace(1) %p) !dbg !3 {
  %i = call i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %p, i64 %i
  store i32 1, ptr addrspace(1) %own, !dbg !DILocation(line: 2, column: 31, scope: !3)
  call void @__weft_barrier(), !dbg !DILocation(line: 3, column: 3, scope: !3)
  %square = mul i64 %i, %i
  %far = getelementptr i32, ptr addrspace(1) %p, i64 %square
  store i32 2, ptr addrspace(1) %far, !dbg !DILocation(line: 4, column: 3, scope: !3)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "k.cl", directory: "", source: "kernel void k(global int *p) {\0A  size_t i = get_local_id(0); p[i] = 1;\0A  barrier(CLK_GLOBAL_MEM_FENCE);\0A  p[i * i] = 2;\0A}")
!3 = distinct !DISubprogram(name: "k", scope: !2, file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
