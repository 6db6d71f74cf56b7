// Matrix times vector as a GPU would have it: 32 work-items share each row.
//@ global 65536
//@ local 128
//@ out float 2048
//@ in float 2048000 -1 1
//@ in float 1000 -1 1
//@ value int 1000
kernel void run(global float *y, global const float *a, global const float *x, int n) {
  local float part[128];
  int l = get_local_id(0), lane = l % 32, row = get_global_id(0) / 32;
  float sum = 0;
  for (int k = lane; k < n; k += 32) sum += a[row * n + k] * x[k];
  part[l] = sum;
  for (int s = 16; s > 0; s >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < s) part[l] += part[l + s];
  }
  if (lane == 0) y[row] = part[l];
}
