; RUN: weft-opt --run=narrowed-shuffles '%s' | FileCheck '%s' --implicit-check-not='call {{.*}}fence'

; CHECK-LABEL: @narrow_uses(
define spir_kernel void @narrow_uses(ptr addrspace(1) %p, <8 x float> %v, <8 x float> %w) {
  %mixed = shufflevector <8 x float> %v, <8 x float> poison, <8 x i32> <i32 2, i32 3, i32 2, i32 3, i32 6, i32 7, i32 0, i32 1>
  ; CHECK: [[FENCED:%.*]] = call <8 x float> @llvm.arithmetic.fence.v8f32(<8 x float> %mixed)
  ; CHECK: fdiv <8 x float> %w, [[FENCED]]
  %quotients = fdiv <8 x float> %w, %mixed
  %second = extractelement <8 x float> %quotients, i64 1
  store volatile float %second, ptr addrspace(1) %p
  ; CHECK: select {{.*}} [[FENCED]], <8 x float> %w
  %chosen = select <8 x i1> <i1 1, i1 1, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0>, <8 x float> %mixed, <8 x float> %w
  store volatile <8 x float> %chosen, ptr addrspace(1) %p
  ; CHECK: store volatile <8 x float> %mixed
  store volatile <8 x float> %mixed, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @insertions(
define spir_kernel void @insertions(ptr addrspace(1) %p, <4 x i64> %v) {
  %element = extractelement <4 x i64> %v, i64 1
  %moved = insertelement <4 x i64> %v, i64 %element, i64 0
  ; CHECK: [[FENCED:%.*]] = call <8 x float> @llvm.arithmetic.fence
  ; CHECK-NEXT: [[HIDDEN:%.*]] = bitcast <8 x float> [[FENCED]] to <4 x i64>
  ; CHECK-NEXT: and <4 x i64> [[HIDDEN]]
  %masked = and <4 x i64> %moved, <i64 7, i64 7, i64 0, i64 0>
  store <4 x i64> %masked, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @narrow_lanes(
define spir_kernel void @narrow_lanes(ptr addrspace(1) %p, <4 x i64> %v) {
  %mixed = shufflevector <4 x i64> %v, <4 x i64> poison, <4 x i32> <i32 poison, i32 1, i32 3, i32 0>
  %shorts = trunc <4 x i64> %mixed to <4 x i16>
  ; CHECK: [[FROZEN:%.*]] = freeze <4 x i16> %shorts
  ; CHECK-NEXT: [[REALS:%.*]] = bitcast <4 x i16> [[FROZEN]] to <2 x float>
  ; CHECK-NEXT: call <2 x float> @llvm.arithmetic.fence.v2f32(<2 x float> [[REALS]])
  %second = extractelement <4 x i16> %shorts, i64 1
  store volatile i16 %second, ptr addrspace(1) %p
  store volatile <4 x i16> %shorts, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @left_alone(
define spir_kernel void @left_alone(ptr addrspace(1) %p, <4 x i64> %v) {
  %mixed = shufflevector <4 x i64> %v, <4 x i64> poison, <4 x i32> <i32 1, i32 1, i32 3, i32 0>
  %direct = extractelement <4 x i64> %mixed, i64 1
  store volatile i64 %direct, ptr addrspace(1) %p
  %sums = add <4 x i64> %mixed, %v
  %last = extractelement <4 x i64> %sums, i64 3
  store volatile i64 %last, ptr addrspace(1) %p
  %splat = shufflevector <4 x i64> %v, <4 x i64> poison, <4 x i32> zeroinitializer
  %products = mul <4 x i64> %splat, %v
  %first = extractelement <4 x i64> %products, i64 0
  store volatile i64 %first, ptr addrspace(1) %p
  ret void
}
