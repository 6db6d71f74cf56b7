// One pass of a radix sort: each work-item counts digits in its own column of local memory.
//@ global 8192
//@ local 64
//@ out uint 131072
//@ in uint 1048576 0 4000000000
//@ value int 8
//@ tolerance 0
kernel void run(global uint *counts, global const uint *keys, int shift) {
  local uint bins[16 * 64];
  int l = get_local_id(0), id = get_global_id(0);
  for (int d = 0; d < 16; ++d) bins[d * 64 + l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 128; ++i) ++bins[(keys[id * 128 + i] >> shift & 15) * 64 + l];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int d = 0; d < 16; ++d) counts[d * get_global_size(0) + id] = bins[d * 64 + l];
}
