; RUN: %not timeout 1 %llc -mtriple=x86_64 -mattr=+avx512bw -o /dev/null '%s'
; RUN: %llc -mtriple=x86_64 -mattr=+avx2 -o /dev/null '%s'

; For AVX-512, the code generator never ends.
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
