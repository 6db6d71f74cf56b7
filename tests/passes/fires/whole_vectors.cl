// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit prepared
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=whole-vectors %{compile} | FileCheck '%s' --check-prefix=OFF

// Code that treats all components alike reaches the vectoriser with its vectors whole.
// CHECK: call <4 x i8> @llvm.uadd.sat
// OFF-COUNT-4: call i8 @llvm.uadd.sat
kernel void brighten(global uchar4 *pixels) {
  size_t i = get_global_id(0);
  pixels[i] = add_sat(pixels[i], pixels[i]);
}
