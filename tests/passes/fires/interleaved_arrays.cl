// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised
// RUN: %{compile} | FileCheck '%s' --implicit-check-not='{{load float|store float}}'
// RUN: env WEFT_DISABLE_PASSES=widen %{compile} | FileCheck '%s' --check-prefix=OFF

// One element of the private arrays of eight work-items is one vector.
// CHECK-DAG: store <8 x float> {{%[^,]*}}, ptr %
// CHECK-DAG: load <8 x float>, ptr %
// OFF-DAG: store float {{%[^,]*}}, ptr %
// OFF-DAG: load float, ptr %
kernel void middle(global float *p, int n) {
  size_t i = get_global_id(0);
  float values[64];
  for (int j = 0; j < n; ++j) values[j] = p[i] + j;
  p[i] = values[n / 2];
}
