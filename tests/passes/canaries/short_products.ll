; RUN: %llc -mtriple=x86_64 -mattr=+sse4.2 < '%s' | FileCheck '%s'
; RUN: %llc -mtriple=x86_64 -mattr=+avx2 < '%s' | FileCheck '%s'
; RUN: %llc -mtriple=x86_64 -mattr=+avx512f,+avx512vl,+avx512bw < '%s' | FileCheck '%s'

; The last four bits are shifted with zeros. They should be shifted with the sign, by `psraw`.
; CHECK: pmulhw
; CHECK-NEXT: psrlw $4,
define <8 x i16> @scales(<8 x i16> %a, <8 x i16> %b) {
  %long.a = sext <8 x i16> %a to <8 x i64>
  %long.b = sext <8 x i16> %b to <8 x i64>
  %product = mul <8 x i64> %long.a, %long.b
  %shifted = ashr <8 x i64> %product, splat (i64 20)
  %narrow = trunc <8 x i64> %shifted to <8 x i16>
  ret <8 x i16> %narrow
}
