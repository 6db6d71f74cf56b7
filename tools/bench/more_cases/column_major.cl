// A five-point stencil whose fast axis is dimension 1.
//@ global 1024 1024
//@ local 8 8
//@ out float 1048576
//@ in float 1048576 0 1
//@ value int 1024
kernel void run(global float *b, global const float *a, int n) {
  int i = get_global_id(0), j = get_global_id(1);
  if (i > 0 && i < n - 1 && j > 0 && j < n - 1)
    b[i * n + j] = 0.2f * (a[i * n + j] + a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j] + a[(i + 1) * n + j]);
}
