// A matrix of 4-bit weights, with half scales, times a vector: one group for each row.
//@ global 65536
//@ local 32
//@ out float 2048
//@ in uchar 2097152 0 255
//@ in ushort 131072 8192 12000
//@ in float 2048 -1 1
//@ value int 2048
//@ tolerance 1e-4
kernel void run(global float *y, global const uchar *q, global const half *scales, global const float *x, int n) {
  local float part[32];
  int row = get_group_id(0), l = get_local_id(0);
  float sum = 0;
  for (int i = 2 * l; i < n; i += 64) {
    uchar pair = q[(row * n + i) / 2];
    float scale = vload_half((row * n + i) / 32, scales);
    sum += scale * (((pair & 15) - 8) * x[i] + ((pair >> 4) - 8) * x[i + 1]);
  }
  part[l] = sum;
  for (int s = 16; s > 0; s >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < s) part[l] += part[l + s];
  }
  if (l == 0) y[row] = part[0];
}
