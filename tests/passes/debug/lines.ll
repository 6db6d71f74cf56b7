; Follows a kernel's debug information through the passes. As in Clang's output, the kernel is a
; stub that calls its body.
; DEFINE: %{inlined} = source-lines,inline-verbatim
; DEFINE: %{regions} = keep-only-lines,sroa,private-memory,regions,region-lines

; source-lines gives the kernel the body's description, so the lines count as its own, not as inlined.
; RUN: weft-opt --lines --run=%{inlined} '%s' | FileCheck '%s' --check-prefix=OWN
; OWN: define spir_kernel void @k({{.*}} !dbg [[KERNEL:![0-9]+]]
; OWN: store i32 7, {{.*}} !dbg [[LINE:![0-9]+]]
; OWN: [[KERNEL]] = distinct !DISubprogram(name: "k", scope:
; OWN: [[LINE]] = !DILocation(line: 2, column: 3, scope: [[KERNEL]])

; keep-only-lines drops the variables, and the lines too if nothing needs them.
; RUN: weft-opt --lines --run=%{inlined},keep-only-lines '%s' \
; RUN:   | FileCheck '%s' --check-prefix=OWN --implicit-check-not='#dbg_'
; RUN: weft-opt --run=%{inlined},keep-only-lines '%s' \
; RUN:   | FileCheck '%s' --check-prefix=NONE --implicit-check-not='{{#dbg_|!dbg|!DI}}'
; NONE: store i32 7

; keep-variables makes a frame of three ids of 24 bytes, a byte that each line writes, and a copy of
; `x`. It says where the frame is at the start and after each barrier.
; RUN: weft-opt --lines --run=%{inlined},keep-variables '%s' | FileCheck '%s' --check-prefix=KEPT
; KEPT: [[FRAME:%.*]] = alloca [77 x i8]
; KEPT: call void @weft.debug.point(i64 0,
; KEPT: [[COPY:%.*]] = getelementptr i8, ptr [[FRAME]], i64 73
; KEPT-NEXT: store volatile i32 7, ptr [[COPY]]
; KEPT: store i32 1, ptr addrspace(1) %p
; KEPT-NEXT: store volatile i8 0
; KEPT-NEXT: call void @__weft_barrier()
; KEPT: call void @weft.debug.point(i64 0,
; KEPT: store volatile i8 0
; KEPT: store i32 {{.*}}, ptr addrspace(1) %p

; region-lines makes each region an inlined call of its own.
; RUN: weft-opt --lines --run=%{inlined},%{regions} '%s' | FileCheck '%s' --check-prefix=REGIONS
; REGIONS-LABEL: define void @k.region0(
; REGIONS: store i32 1, {{.*}} !dbg [[BEFORE:![0-9]+]]
; REGIONS-LABEL: define void @k.region1(
; REGIONS: store i32 7, {{.*}} !dbg [[AFTER:![0-9]+]]
; REGIONS: [[BEFORE]] = !DILocation(line: 3, {{.*}} inlinedAt: [[FIRST:![0-9]+]])
; REGIONS: [[FIRST]] = distinct !DILocation(line: 1, scope: [[LOOPS:![0-9]+]])
; REGIONS: [[LOOPS]] = distinct !DISubprogram(name: "k_work_groups"
; REGIONS: [[SECOND:![0-9]+]] = distinct !DILocation(line: 1, scope: [[LOOPS]])
; REGIONS: [[AFTER]] = !DILocation(line: 5, {{.*}} inlinedAt: [[SECOND]])

; attach-lines describes the loops, and each variable by its offset behind the pointer to the frame.
; RUN: weft-opt --lines --run=%{inlined},keep-variables,%{regions},group-loops,attach-lines '%s' \
; RUN:   | FileCheck '%s' --check-prefix=ATTACHED --implicit-check-not='call void @weft.debug.point'
; ATTACHED: define {{.*}} @k.groups({{.*}} !dbg [[LOOPS:![0-9]+]]
; ATTACHED: #dbg_declare(ptr [[POINTER:%[0-9]+]], [[X:![0-9]+]], !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 73)
; ATTACHED: #dbg_declare(ptr [[POINTER]], [[LOCAL:![0-9]+]], !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 24)
; ATTACHED-COUNT-2: store volatile ptr addrspace(4) {{.*}}, ptr [[POINTER]]
; ATTACHED-DAG: [[LOOPS]] = distinct !DISubprogram(name: "k_work_groups"
; ATTACHED-DAG: [[X]] = !DILocalVariable(name: "x"
; ATTACHED-DAG: [[LOCAL]] = !DILocalVariable(name: "__local_id"

declare void @__weft_barrier() convergent

define spir_kernel void @k(ptr addrspace(1) %p) !dbg !3 {
  call void @__clang_ocl_kern_imp_k(ptr addrspace(1) %p), !dbg !DILocation(line: 1, scope: !3)
  ret void
}

define void @__clang_ocl_kern_imp_k(ptr addrspace(1) %p) !dbg !4 {
  %x = alloca i32
    #dbg_declare(ptr %x, !5, !DIExpression(), !DILocation(line: 2, column: 3, scope: !4))
  store i32 7, ptr %x, !dbg !DILocation(line: 2, column: 3, scope: !4)
  store i32 1, ptr addrspace(1) %p, !dbg !DILocation(line: 3, column: 3, scope: !4)
  call void @__weft_barrier(), !dbg !DILocation(line: 4, column: 3, scope: !4)
  %value = load i32, ptr %x, !dbg !DILocation(line: 5, column: 8, scope: !4)
  store i32 %value, ptr addrspace(1) %p, !dbg !DILocation(line: 5, column: 3, scope: !4)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "k.cl", directory: "")
!3 = distinct !DISubprogram(name: "stub", scope: !2, file: !2, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !1)
!4 = distinct !DISubprogram(name: "k", linkageName: "__clang_ocl_kern_imp_k", scope: !2, file: !2, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocalVariable(name: "x", scope: !4, file: !2, line: 2, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!6 = !DISubroutineType(types: !{})
