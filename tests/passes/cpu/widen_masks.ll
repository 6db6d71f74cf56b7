; RUN: weft-opt --run=widen-masks,adce '%s' | FileCheck '%s' --check-prefix=AVX2
; RUN: weft-opt --run=widen-masks,adce --features=+avx512f,+avx512vl '%s' | FileCheck '%s' --check-prefix=AVX512

; AVX2: phi <8 x i32> [ splat (i32 -1), %entry ]
; AVX2-NOT: phi <8 x i1>
; AVX2: and <8 x i32>
; AVX512: phi <8 x i1>
define spir_kernel void @carries_a_mask(ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %active = phi <8 x i1> [ splat (i1 true), %entry ], [ %still, %loop ]
  %values = load volatile <8 x float>, ptr addrspace(1) %p
  %small = fcmp olt <8 x float> %values, splat (float 4.0)
  %still = select <8 x i1> %active, <8 x i1> %small, <8 x i1> zeroinitializer
  %any = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %still)
  br i1 %any, label %loop, label %end
end:
  ret void
}
