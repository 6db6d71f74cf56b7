// Aggregates census costs from left to right for semi-global stereo matching, a group for each row.
//@ global 64 96
//@ local 64 1
//@ out ushort 320*96*64
//@ in uint 320*96 0 4294967296
//@ in uint 320*96 0 4294967296
//@ value int 320
//@ value int 3
//@ value int 20
//@ tolerance 0
#define DISPARITIES 64

__kernel __attribute__((reqd_work_group_size(DISPARITIES, 1, 1))) void
run(__global ushort *path_costs, __global const uint *left, __global const uint *right, int width,
    int small_penalty, int large_penalty) {
  __local ushort previous[DISPARITIES + 2], least[DISPARITIES];
  const int d = get_local_id(0), row = get_global_id(1) * width;
  previous[d + 1] = 0;
  if (d == 0) previous[0] = previous[DISPARITIES + 1] = 0x7fff;
  int best = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int x = 0; x < width; x++) {
    const int match = x >= d ? popcount(left[row + x] ^ right[row + x - d]) : 32;
    int cost = min((int)previous[d + 1], best + large_penalty);
    cost = min(cost, min(previous[d], previous[d + 2]) + small_penalty);
    cost += match - best;
    path_costs[(row + x) * DISPARITIES + d] = cost;
    barrier(CLK_LOCAL_MEM_FENCE);

    previous[d + 1] = least[d] = cost;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = DISPARITIES / 2; span > 0; span >>= 1) {
      if (d < span) least[d] = min(least[d], least[d + span]);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    best = least[0];
  }
}
