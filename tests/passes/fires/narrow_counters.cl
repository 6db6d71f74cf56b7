// DEFINE: %{explain} = %weft explain '%s' --arch avx2
// RUN: %{explain} -DTYPE=int | FileCheck '%s'
// RUN: %{explain} -DTYPE=uint | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=narrow-counters %{explain} -DTYPE=int | FileCheck '%s' --check-prefix=OFF

// CHECK: Weft adds barriers
// CHECK-NOT: remark: scatter
// OFF: remark: scatter
kernel void scale(global float *p, uint n) {
  for (TYPE i = get_global_id(0); i < n; i += get_global_size(0)) p[i] *= 2;
}
