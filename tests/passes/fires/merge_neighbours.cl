// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=merge-neighbours %{compile} | FileCheck '%s' --check-prefix=OFF

// Each of eight lanes loads its four elements at once.
// CHECK-NOT: load float
// CHECK-COUNT-8: load <4 x float>
// CHECK-NOT: load float
// OFF-NOT: load <4 x float>
// OFF-COUNT-32: load float
kernel void combine(global float *out, global const float *in, global const int *starts) {
  size_t i = get_global_id(0);
  global const float *row = in + starts[i];
  out[i] = sqrt(row[0] * row[1] + row[2] * row[3]);
}
