; RUN: weft-opt --run=force-plan,widen,adce --ordinary-launch '%s' | FileCheck '%s' --check-prefixes=CHECK,SMALL
; RUN: weft-opt --run=force-plan,widen,adce '%s' | FileCheck '%s' --check-prefixes=CHECK,LARGE
; RUN: weft-opt --run=force-plan,widen,adce --ordinary-launch --partial '%s' | FileCheck '%s' --check-prefix=TAIL

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; An unsigned index may wrap between lanes, but not inside a small buffer.
; CHECK-LABEL: define i1 @unsigned_index.4x1x1
; SMALL-NOT: br i1
; LARGE: br i1
; CHECK: load <4 x float>
; CHECK: store <4 x float>

; With a mask, the first lane's own index may have wrapped, so only 32 bits of its offset count.
; TAIL-LABEL: define i1 @unsigned_index.4x1x1
; TAIL: @weft.row.remainder()
; TAIL: ptrtoint
; TAIL: [[OFFSET:%.*]] = trunc i64 {{.*}} to i32
; TAIL: [[FIRST:%.*]] = getelementptr i8, ptr addrspace(1) %from, i32 [[OFFSET]]
; TAIL: @llvm.masked.load.v4f32.p1(ptr addrspace(1) align 4 [[FIRST]]
; TAIL: @llvm.vector.reduce.and.v4i1
; TAIL: store <4 x float>
; TAIL: @llvm.masked.store.v4f32.p1
define spir_kernel void @unsigned_index(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %shift) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %narrow = trunc i64 %id to i32
  %shifted = sub i32 %narrow, %shift
  %index = zext i32 %shifted to i64
  %source = getelementptr float, ptr addrspace(1) %from, i64 %index
  %value = load float, ptr addrspace(1) %source
  %target = getelementptr float, ptr addrspace(1) %to, i64 %id
  store float %value, ptr addrspace(1) %target
  ret void
}

; CHECK-LABEL: define i1 @transposes_vectors.4x1x1
; CHECK: load <16 x float>
; CHECK: fadd <4 x float>
define spir_kernel void @transposes_vectors(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %source = getelementptr <4 x float>, ptr addrspace(1) %from, i64 %id
  %point = load <4 x float>, ptr addrspace(1) %source
  %x = extractelement <4 x float> %point, i32 0
  %z = extractelement <4 x float> %point, i32 2
  %sum = fadd float %x, %z
  %target = getelementptr float, ptr addrspace(1) %to, i64 %id
  store float %sum, ptr addrspace(1) %target
  ret void
}

; Gaps are loaded, though not the one after the last lane, and are never stored.
; CHECK-LABEL: define i1 @every_other.4x1x1
; CHECK: load <4 x i32>
; CHECK: getelementptr i32, ptr addrspace(1) %address, i32 3
; CHECK: load <4 x i32>
; CHECK-COUNT-4: store i32
define spir_kernel void @every_other(ptr addrspace(1) %p) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %address = getelementptr [2 x i32], ptr addrspace(1) %p, i64 %id
  %value = load i32, ptr addrspace(1) %address
  %square = mul i32 %value, %value
  store i32 %square, ptr addrspace(1) %address
  ret void
}

; CHECK-LABEL: define i1 @bytes_move_as_words
; CHECK: bitcast <32 x i8> {{.*}} to <8 x i32>
; CHECK-NOT: shufflevector <{{[0-9]+}} x i8>
; CHECK: bitcast <8 x i32> {{.*}} to <32 x i8>
define spir_kernel void @bytes_move_as_words(ptr addrspace(1) %p) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %address = getelementptr <8 x i8>, ptr addrspace(1) %p, i64 %id
  %value = load <8 x i8>, ptr addrspace(1) %address
  %first = extractelement <8 x i8> %value, i32 0
  %changed = insertelement <8 x i8> %value, i8 %first, i32 7
  store <8 x i8> %changed, ptr addrspace(1) %address
  ret void
}

; CHECK-LABEL: define i1 @merges_atomics.4x1x1
; CHECK: [[TOTAL:%.*]] = call i64 @llvm.vector.reduce.add.v4i64
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %p, i64 [[TOTAL]]
; CHECK-NEXT: ret
define spir_kernel void @merges_atomics(ptr addrspace(1) %p) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %old = atomicrmw add ptr addrspace(1) %p, i64 %id monotonic
  ret void
}

; An index that comes straight from memory is loaded for each lane, not taken out of a vector.
; CHECK-LABEL: define i1 @loaded_index
; CHECK-NOT: extractelement
; CHECK-COUNT-4: load i8,
define spir_kernel void @loaded_index(ptr addrspace(1) %bins, ptr addrspace(1) %keys) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr i8, ptr addrspace(1) %keys, i64 %id
  %key = load i8, ptr addrspace(1) %at
  %index = zext i8 %key to i64
  %bin = getelementptr i32, ptr addrspace(1) %bins, i64 %index
  %old = atomicrmw add ptr addrspace(1) %bin, i32 1 monotonic
  ret void
}
