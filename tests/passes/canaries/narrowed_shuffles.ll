; RUN: %llc -mtriple=x86_64 -mattr=+avx512f,+avx512vl,+avx512dq < '%s' \
; RUN:   | FileCheck '%s' --check-prefix=FAULT
; RUN: %llc -mtriple=x86_64 -mattr=+avx2 < '%s' | FileCheck '%s' --check-prefix=AVX2

; The first two lanes get element 0. They should get element 1, as they do for AVX2.
; FAULT: = xmm0[0,0]
; FAULT-NEXT: vcvtuqq2ps
; AVX2: = ymm0[1,1,1,2]
define float @converts_the_second(<4 x i64> %v) {
  %mixed = shufflevector <4 x i64> %v, <4 x i64> poison, <8 x i32> <i32 1, i32 1, i32 1, i32 2, i32 0, i32 2, i32 3, i32 0>
  %reals = uitofp <8 x i64> %mixed to <8 x float>
  %second = extractelement <8 x float> %reals, i64 1
  ret float %second
}
