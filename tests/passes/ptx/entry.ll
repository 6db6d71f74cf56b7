; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-entry,instsimplify,adce '%s' \
; RUN:   | FileCheck '%s' --check-prefixes=CHECK,ANY
; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-entry,instsimplify,adce '%s' \
; RUN:   --ordinary-launch --local-size=64 | FileCheck '%s' --check-prefixes=CHECK,KNOWN

declare i64 @_Z13get_global_idj(i32)
declare void @__weft_barrier()

; CHECK: define ptx_kernel void @a_b(ptr addrspace(1) align 8 %out, i64 %scratch,
; CHECK-SAME: ptr byval([152 x i8]) align 8 %launch)
; CHECK: getelementptr i8, ptr addrspace(3) @"cl{{.*}}$shared_dynamic", i64 %scratch
; ANY: @llvm.nvvm.read.ptx.sreg.ntid.y
; ANY: mul nuw nsw i64
; ANY: getelementptr inbounds i8, ptr %launch, i64 80
; KNOWN: [[BLOCK:%.*]] = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y
; KNOWN-NEXT: [[THREAD:%.*]] = call i32 @llvm.nvvm.read.ptx.sreg.tid.y
; KNOWN-NEXT: [[ID:%.*]] = add nuw nsw i32 [[BLOCK]], [[THREAD]]
; KNOWN-NEXT: zext nneg i32 [[ID]] to i64
; CHECK: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
; KNOWN: "nvvm.reqntid"="64,1,1"
define spir_kernel void @a.b(ptr addrspace(1) align 8 %out, ptr byval({}) %empty,
                             ptr addrspace(3) %scratch) {
  %id = call i64 @_Z13get_global_idj(i32 1)
  store i64 %id, ptr addrspace(3) %scratch
  call void @__weft_barrier()
  ret void
}
