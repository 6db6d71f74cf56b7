// RUN: %weft compile '%s' --arch avx2 --local-size 64 --emit vectorised | FileCheck '%s'

// A clamped index is tested for being consecutive, and then loaded as one vector.
// CHECK-LABEL: define i1 @clamped.region0
// CHECK: br i1 {{.*}}, label %fast, label %slow
// CHECK: {{^}}fast:
// CHECK-NOT: br label
// CHECK: load <8 x float>
// CHECK: {{^}}slow:
// CHECK-COUNT-8: load float
kernel void clamped(global float *out, global const float *in, int last) {
  int i = get_global_id(0);
  out[i] = in[min(i, last)];
}

// A square gives no reason to guess.
// CHECK-LABEL: define {{.*}} @squared.region0
// CHECK-NOT: load <8 x float>
// CHECK: load float
// CHECK-NOT: load <8 x float>
kernel void squared(global float *out, global const float *in) {
  int i = get_global_id(0);
  out[i] = in[i * i];
}
