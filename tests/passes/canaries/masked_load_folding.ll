; RUN: %llc -mtriple=x86_64 -mattr=+avx512f,+avx512vl < '%s' | FileCheck '%s' --check-prefix=FAULT
; RUN: %llc -mtriple=x86_64 -mattr=+avx2 < '%s' | FileCheck '%s' --check-prefix=AVX2

; The shuffle reads memory itself, and so sees what lies in the inactive lanes. It should read a
; register in which the load has cleared them, as it does for AVX2.
; FAULT: vpshufd {{.*}}(%rdi), %xmm{{[0-9]+}} {%k1}
; AVX2: vpmaskmovd (%rdi), {{.*}}, [[LOADED:%xmm[0-9]+]]
; AVX2-NEXT: vpshufd {{.*}}, [[LOADED]],
define <4 x i32> @reverses(ptr %p, <4 x i32> %chosen, <4 x i32> %other) {
  %mask = icmp sgt <4 x i32> %chosen, zeroinitializer
  %kept = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, <4 x i1> %mask, <4 x i32> zeroinitializer)
  %reversed = shufflevector <4 x i32> %kept, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %result = select <4 x i1> %mask, <4 x i32> %reversed, <4 x i32> %other
  ret <4 x i32> %result
}
