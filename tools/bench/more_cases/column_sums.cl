// A transposed product that adds straight into global memory.
//@ global 2048
//@ local 32
//@ inout float 2048 0 1
//@ in float 4194304 0 1
//@ in float 2048 0 1
//@ value int 2048
kernel void run(global float *y, global float *a, global float *x, int n) {
  int j = get_global_id(0);
  if (j < n)
    for (int i = 0; i < n; ++i) y[j] += a[i * n + j] * x[i];
}
