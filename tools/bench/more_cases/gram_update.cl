// A textbook rank-k update that accumulates in global memory.
//@ global 256 256
//@ local 32 8
//@ inout float 65536 0 1
//@ in float 65536 0 1
//@ value int 256
kernel void run(global float *c, global float *a, int n) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i < n && j < n) {
    c[i * n + j] *= 0.5f;
    for (int k = 0; k < n; ++k) c[i * n + j] += 2.0f * a[i * n + k] * a[j * n + k];
  }
}
