// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --kernel scale --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=plan-interleave %{compile} | FileCheck '%s' --check-prefix=OFF

// A step of short code has several vectors.
// CHECK-COUNT-2: fmul <8 x float>
// OFF: fmul <8 x float>
// OFF-NOT: fmul
kernel void scale(global float *p) { p[get_global_id(0)] *= 2; }

// Rows do not share a step if a loop has another length in each.
// RUN: %weft compile '%s' --arch avx2 --local-size 8,4 --kernel bags --emit vectorised \
// RUN:   | FileCheck '%s' --check-prefix=ROWS --implicit-check-not=8x1x{{[24]}}
// ROWS: define {{.*}}region0.8x1x1
kernel void bags(global float *sums, global const float *table, global const int *ends) {
  float sum = 0;
  for (int i = 0; i < ends[get_global_id(1)]; ++i) sum += table[i * 8 + get_local_id(0)];
  sums[get_global_id(1) * 8 + get_local_id(0)] = sum;
}
