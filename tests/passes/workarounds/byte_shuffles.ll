; RUN: weft-opt --features=+avx512bw --run=byte-shuffles '%s' \
; RUN:   | timeout 20 %llc -mattr=+avx512bw | FileCheck '%s'

; CHECK: vpshufb
define spir_kernel void @spreads(ptr %p, ptr %q, <64 x i8> %a, <64 x i8> %b, <16 x i8> %c) {
  %sum = add <64 x i8> %a, %b
  %sums = shufflevector <64 x i8> %sum, <64 x i8> poison, <64 x i32> <
    i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1,
    i32 2, i32 2, i32 2, i32 2, i32 3, i32 3, i32 3, i32 3,
    i32 4, i32 4, i32 4, i32 4, i32 5, i32 5, i32 5, i32 5,
    i32 6, i32 6, i32 6, i32 6, i32 7, i32 7, i32 7, i32 7,
    i32 8, i32 8, i32 8, i32 8, i32 9, i32 9, i32 9, i32 9,
    i32 10, i32 10, i32 10, i32 10, i32 11, i32 11, i32 11, i32 11,
    i32 12, i32 12, i32 12, i32 12, i32 13, i32 13, i32 13, i32 13,
    i32 14, i32 14, i32 14, i32 14, i32 15, i32 15, i32 15, i32 15>
  store <64 x i8> %sums, ptr %p
  %spread = shufflevector <16 x i8> %c, <16 x i8> poison, <64 x i32> <
    i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1,
    i32 2, i32 2, i32 2, i32 2, i32 3, i32 3, i32 3, i32 3,
    i32 4, i32 4, i32 4, i32 4, i32 5, i32 5, i32 5, i32 5,
    i32 6, i32 6, i32 6, i32 6, i32 7, i32 7, i32 7, i32 7,
    i32 8, i32 8, i32 8, i32 8, i32 9, i32 9, i32 9, i32 9,
    i32 10, i32 10, i32 10, i32 10, i32 11, i32 11, i32 11, i32 11,
    i32 12, i32 12, i32 12, i32 12, i32 13, i32 13, i32 13, i32 13,
    i32 14, i32 14, i32 14, i32 14, i32 15, i32 15, i32 15, i32 15>
  %twice = shl <64 x i8> %spread, splat (i8 1)
  store <64 x i8> %twice, ptr %q
  ret void
}
