; RUN: weft-opt --run=force-plan,widen,adce --factor=8 --ordinary-launch '%s' | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable

; Code that treats all components alike needs no transposition.
; CHECK-LABEL: define i1 @stays_packed.8x1x1
; CHECK: load <32 x i8>
; CHECK-NOT: shufflevector
; CHECK: @llvm.uadd.sat.v32i8
; CHECK-NOT: shufflevector
; CHECK: store <32 x i8>
define spir_kernel void @stays_packed(ptr addrspace(1) %p) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr <4 x i8>, ptr addrspace(1) %p, i64 %x
  %pixel = load <4 x i8>, ptr addrspace(1) %address
  %doubled = call <4 x i8> @llvm.uadd.sat.v4i8(<4 x i8> %pixel, <4 x i8> %pixel)
  store <4 x i8> %doubled, ptr addrspace(1) %address
  ret void
}

; A swizzle moves the components within each work-item.
; CHECK-LABEL: define i1 @swizzles_in_place.8x1x1
; CHECK: shufflevector <16 x i16> {{.*}} <i32 1, i32 0, i32 3, i32 2, i32 5, i32 4,
; CHECK-NEXT: sub <16 x i16>
define spir_kernel void @swizzles_in_place(ptr addrspace(1) %p) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr <2 x i16>, ptr addrspace(1) %p, i64 %x
  %pair = load <2 x i16>, ptr addrspace(1) %address
  %swapped = shufflevector <2 x i16> %pair, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %difference = sub <2 x i16> %pair, %swapped
  store <2 x i16> %difference, ptr addrspace(1) %address
  ret void
}

; A work-item's mask is repeated for each of its components.
; CHECK-LABEL: define i1 @merges_packed_values.8x1x1
; CHECK: shufflevector <8 x i1> {{.*}} <i32 0, i32 0, i32 0, i32 0, i32 1, i32 1,
; CHECK: select <32 x i1>
; CHECK: store <32 x i8>
define spir_kernel void @merges_packed_values(ptr addrspace(1) %p, i64 %n) {
entry:
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr <4 x i8>, ptr addrspace(1) %p, i64 %x
  %pixel = load <4 x i8>, ptr addrspace(1) %address
  %inside = icmp ult i64 %x, %n
  br i1 %inside, label %invert, label %end
invert:
  %inverted = xor <4 x i8> %pixel, splat (i8 -1)
  br label %end
end:
  %result = phi <4 x i8> [ %pixel, %entry ], [ %inverted, %invert ]
  store <4 x i8> %result, ptr addrspace(1) %address
  ret void
}

; Components that go their own ways are split, as they are loaded.
; CHECK-LABEL: define i1 @is_split.8x1x1
; CHECK: fmul <8 x float>
define spir_kernel void @is_split(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %address = getelementptr <2 x float>, ptr addrspace(1) %p, i64 %x
  %pair = load <2 x float>, ptr addrspace(1) %address
  %first = extractelement <2 x float> %pair, i32 0
  %second = extractelement <2 x float> %pair, i32 1
  %product = fmul float %first, %second
  %place = getelementptr float, ptr addrspace(1) %out, i64 %x
  store float %product, ptr addrspace(1) %place
  ret void
}
