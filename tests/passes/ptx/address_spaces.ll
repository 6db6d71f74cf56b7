; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-address-spaces '%s' | FileCheck '%s' \
; RUN:   --implicit-check-not='addrspace(2)' --implicit-check-not='addrspace(4)'

; CHECK: @text = internal addrspace(1) constant [2 x i8] c"a\00"
; CHECK: @table = internal addrspace(1) constant [1 x ptr addrspace(1)] [ptr addrspace(1) @text]
@text = internal addrspace(2) constant [2 x i8] c"a\00"
@table = internal addrspace(2) constant [1 x ptr addrspace(2)] [ptr addrspace(2) @text]

; CHECK-LABEL: @casts_between_equal_spaces_vanish
; CHECK-NEXT: %own = alloca
; CHECK-NEXT: store ptr addrspace(3) null, ptr %own
; CHECK-NEXT: store ptr addrspacecast (ptr addrspace(1) @text to ptr), ptr %own
; CHECK-NEXT: store ptr null, ptr %own
define spir_kernel void @casts_between_equal_spaces_vanish() {
  %own = alloca i64
  %generic = addrspacecast ptr %own to ptr addrspace(4)
  store ptr addrspace(3) addrspacecast (ptr addrspace(4) null to ptr addrspace(3)), ptr addrspace(4) %generic
  store ptr addrspace(4) addrspacecast (ptr addrspace(2) @text to ptr addrspace(4)), ptr %own
  store target("spirv.Event") zeroinitializer, ptr %own
  ret void
}

; CHECK-LABEL: @signatures_and_intrinsics_follow(ptr addrspace(1) align 4 %from, ptr %to)
; CHECK-NEXT: call void @llvm.memcpy.p0.p1.i64(ptr %to, ptr addrspace(1) %from,
define void @signatures_and_intrinsics_follow(ptr addrspace(2) align 4 %from, ptr %to) {
  call void @llvm.memcpy.p0.p2.i64(ptr %to, ptr addrspace(2) %from, i64 8, i1 false)
  ret void
}
