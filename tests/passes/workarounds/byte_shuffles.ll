; RUN: weft-opt --features=+avx512bw --run=byte-shuffles '%s' | timeout 60 %llc -mattr=+avx512bw | FileCheck '%s'

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: spreads_sums:
; CHECK: vpaddb
; CHECK: vpshufb
define <64 x i8> @spreads_sums(<64 x i8> %a, <64 x i8> %b) {
  %sum = add <64 x i8> %a, %b
  %spread = shufflevector <64 x i8> %sum, <64 x i8> poison, <64 x i32> <
    i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1,
    i32 2, i32 2, i32 2, i32 2, i32 3, i32 3, i32 3, i32 3,
    i32 4, i32 4, i32 4, i32 4, i32 5, i32 5, i32 5, i32 5,
    i32 6, i32 6, i32 6, i32 6, i32 7, i32 7, i32 7, i32 7,
    i32 8, i32 8, i32 8, i32 8, i32 9, i32 9, i32 9, i32 9,
    i32 10, i32 10, i32 10, i32 10, i32 11, i32 11, i32 11, i32 11,
    i32 12, i32 12, i32 12, i32 12, i32 13, i32 13, i32 13, i32 13,
    i32 14, i32 14, i32 14, i32 14, i32 15, i32 15, i32 15, i32 15>
  ret <64 x i8> %spread
}

; CHECK-LABEL: doubles_spread:
; CHECK: vpshufb
; CHECK: vpaddb
define <64 x i8> @doubles_spread(<16 x i8> %a) {
  %spread = shufflevector <16 x i8> %a, <16 x i8> poison, <64 x i32> <
    i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1,
    i32 2, i32 2, i32 2, i32 2, i32 3, i32 3, i32 3, i32 3,
    i32 4, i32 4, i32 4, i32 4, i32 5, i32 5, i32 5, i32 5,
    i32 6, i32 6, i32 6, i32 6, i32 7, i32 7, i32 7, i32 7,
    i32 8, i32 8, i32 8, i32 8, i32 9, i32 9, i32 9, i32 9,
    i32 10, i32 10, i32 10, i32 10, i32 11, i32 11, i32 11, i32 11,
    i32 12, i32 12, i32 12, i32 12, i32 13, i32 13, i32 13, i32 13,
    i32 14, i32 14, i32 14, i32 14, i32 15, i32 15, i32 15, i32 15>
  %twice = shl <64 x i8> %spread, splat (i8 1)
  ret <64 x i8> %twice
}
