// The cosine transform of 8 by 8 blocks, through local memory.
//@ global 1024 1024
//@ local 8 8
//@ out float 1048576
//@ in float 1048576 0 255
//@ in float 64 -1 1
kernel void run(global float *out, global const float *in, constant float *basis) {
  local float block[8][8], rows[8][8];
  int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * 1024 + get_global_id(0);
  block[y][x] = in[at];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += block[y][k] * basis[k * 8 + x];
  rows[y][x] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int k = 0; k < 8; ++k) sum += rows[k][x] * basis[k * 8 + y];
  out[at] = sum;
}
