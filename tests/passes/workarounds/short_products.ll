; RUN: weft-opt --run=short-products '%s' | FileCheck '%s' --implicit-check-not='call <8 x float>'

define spir_kernel void @products(ptr addrspace(1) %p, <4 x i16> %short, <4 x i64> %long) {
  ; CHECK: %of.shorts = mul
  ; CHECK: call <8 x float> @llvm.arithmetic.fence
  %factor = sext <4 x i16> %short to <4 x i64>
  %of.shorts = mul <4 x i64> %factor, splat (i64 -300)
  store volatile <4 x i64> %of.shorts, ptr addrspace(1) %p

  ; CHECK: %to.shorts = mul
  ; CHECK: [[FENCED:%.*]] = call <8 x float> @llvm.arithmetic.fence
  ; CHECK-NEXT: [[HIDDEN:%.*]] = bitcast <8 x float> [[FENCED]]
  ; CHECK-NEXT: ashr <4 x i64> [[HIDDEN]]
  %to.shorts = mul <4 x i64> %long, %factor
  %shifted = ashr <4 x i64> %to.shorts, splat (i64 20)
  %narrow = trunc <4 x i64> %shifted to <4 x i16>
  store volatile <4 x i16> %narrow, ptr addrspace(1) %p

  ; As in mul_hi, for which the code generator has a better form.
  %to.ints = mul <4 x i64> %long, %long
  %high = lshr <4 x i64> %to.ints, splat (i64 32)
  %ints = trunc <4 x i64> %high to <4 x i32>
  store volatile <4 x i32> %ints, ptr addrspace(1) %p
  ret void
}
