// Predicts a video frame's blocks from a reference at quarter-pixel offsets, with 8-tap filters.
//@ global 1280 720
//@ local 16 16
//@ out uchar 1280*720
//@ in uchar 1280*720 0 256
//@ in short 80*45*2 -64 65
//@ value int 1280
//@ value int 720
//@ tolerance 0
#define BLOCK 16
#define TAPS 8
#define SPAN (BLOCK + TAPS - 1)

__constant char filters[4][TAPS] = {{0, 0, 0, 64, 0, 0, 0, 0},
                                    {-1, 4, -10, 58, 17, -5, 1, 0},
                                    {-1, 4, -11, 40, 40, -11, 4, -1},
                                    {0, 1, -5, 17, 58, -10, 4, -1}};

__kernel void run(__global uchar *predicted, __global const uchar *reference,
                  __global const short2 *motion, int width, int height) {
  __local uchar patch[SPAN][SPAN + 1];
  __local short across[SPAN][BLOCK];
  const int lx = get_local_id(0), ly = get_local_id(1), bx = get_group_id(0), by = get_group_id(1);
  const short2 mv = motion[by * get_num_groups(0) + bx];
  const int x0 = bx * BLOCK + (mv.x >> 2) - 3, y0 = by * BLOCK + (mv.y >> 2) - 3;

  for (int y = ly; y < SPAN; y += BLOCK)
    for (int x = lx; x < SPAN; x += BLOCK)
      patch[y][x] = reference[clamp(y0 + y, 0, height - 1) * width + clamp(x0 + x, 0, width - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int y = ly; y < SPAN; y += BLOCK) {
    int sum = 0;
    for (int t = 0; t < TAPS; t++) sum += filters[mv.x & 3][t] * patch[y][lx + t];
    across[y][lx] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int sum = 0;
  for (int t = 0; t < TAPS; t++) sum += filters[mv.y & 3][t] * across[ly + t][lx];
  predicted[get_global_id(1) * width + get_global_id(0)] =
      convert_uchar_sat(((sum >> 6) + 32) >> 6);
}
