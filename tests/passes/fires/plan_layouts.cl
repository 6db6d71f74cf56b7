// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=plan-layouts %{compile} | FileCheck '%s' --check-prefix=OFF

// The pixels of eight work-items are one vector as they lie in memory, not one for each component.
// CHECK: call <32 x i8> @llvm.uadd.sat
// OFF-COUNT-4: call <8 x i8> @llvm.uadd.sat
kernel void brighten(global uchar4 *pixels) {
  size_t i = get_global_id(0);
  pixels[i] = add_sat(pixels[i], pixels[i]);
}
