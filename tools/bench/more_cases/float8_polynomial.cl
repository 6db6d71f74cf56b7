// Code already vectorised by hand, with float8.
//@ global 131072
//@ local 64
//@ out float 1048576
//@ in float 1048576 -1 1
//@ in float 24 -1 1
//@ value int 24
kernel void run(global float8 *y, global const float8 *x, constant float *c, int degree) {
  float8 v = x[get_global_id(0)], sum = 0;
  for (int i = 0; i < degree; ++i) sum = mad(sum, v, c[i]);
  y[get_global_id(0)] = sum;
}
