// A box filter through a local tile with a halo, in groups of 14 by 6.
//@ global 980 600
//@ local 14 6
//@ out float 588000
//@ in float 591164 0 1
//@ value int 980
kernel void run(global float *dst, global const float *src, int width) {
  local float tile[8][16];
  int lx = get_local_id(0), ly = get_local_id(1);
  int x0 = get_group_id(0) * 14, y0 = get_group_id(1) * 6;
  for (int i = ly * 14 + lx; i < 8 * 16; i += 14 * 6)
    tile[i / 16][i % 16] = src[(y0 + i / 16) * (width + 2) + x0 + i % 16];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int j = 0; j < 3; ++j)
    for (int i = 0; i < 3; ++i) sum += tile[ly + j][lx + i];
  dst[(y0 + ly) * width + x0 + lx] = sum / 9;
}
