// RUN: %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised | FileCheck '%s' --check-prefix=AVX2
// RUN: %weft compile '%s' --arch avx512 --local-size 64 --emit vectorised | FileCheck '%s' --check-prefix=AVX512

// AVX2: call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> <i32 858927408,
// AVX512: call <16 x i32> @llvm.x86.avx512.permvar.si.512
constant char digits[] = "0123456789abcdef";
kernel void hex(global char *out, global const int *in) {
  out[get_global_id(0)] = digits[in[get_global_id(0)] & 15];
}
