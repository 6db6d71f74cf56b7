// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=widen %{compile} | FileCheck '%s' --check-prefix=OFF

// Integers are divided in vectors of doubles.
// CHECK-NOT: sdiv
// CHECK: [[QUOTIENTS:%.*]] = fdiv <8 x double>
// CHECK: fptosi <8 x double> [[QUOTIENTS]] to <8 x i32>
// CHECK-NOT: sdiv
// OFF: sdiv i32
kernel void divide(global int *a, global const int *b) {
  size_t i = get_global_id(0);
  a[i] /= b[i];
}
