; RUN: %llc -mtriple=x86_64 -mattr=+avx512f,+avx512vl < '%s' | FileCheck '%s' --check-prefix=FAULT
; RUN: %llc -mtriple=x86_64 -mattr=+avx2 < '%s' | FileCheck '%s' --check-prefix=AVX2

; The store writes eight bytes. It should write four, as it does for AVX2.
; FAULT: {{vmovlps|vmovsd|vmovq}} %xmm0, (%rdi)
; AVX2: {{movl %e..|vmovss %xmm0|vmovd %xmm0}}, (%rdi)
define void @stores_one_lane(ptr %p, <4 x i64> %wide) {
  %narrow = trunc <4 x i64> %wide to <4 x i32>
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %narrow, ptr %p, <4 x i1> <i1 1, i1 0, i1 0, i1 0>)
  ret void
}
