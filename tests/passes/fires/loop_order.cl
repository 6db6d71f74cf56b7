// DEFINE: %{explain} = %weft explain '%s' --arch avx2
// RUN: %{explain} | FileCheck '%s' --implicit-check-not='adds barriers' --implicit-check-not='inside or outside'

// CHECK-LABEL: kernel 'argument' has
// CHECK: adds barriers
// CHECK: inside or outside
kernel void argument(global float *p, int n, int stride) {
  for (int i = get_global_id(0); i < n; i += stride) p[i] *= 2;
}

// CHECK-LABEL: kernel 'columns' has
// CHECK: inside or outside
kernel void columns(global float *sums, global const float *p, int rows, int pitch) {
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += p[row * pitch + get_global_id(0)];
  sums[get_global_id(0)] = sum;
}

// CHECK-LABEL: kernel 'chunks' has
kernel void chunks(global float *p, int n, int step) {
  for (int i = get_global_id(0) * n; i < get_global_id(0) * n + n; i += step) p[i] *= 2;
}

// CHECK-LABEL: kernel 'group' has
kernel void group(global float *p, int n) {
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) p[get_group_id(0) * n + i] *= 2;
}
