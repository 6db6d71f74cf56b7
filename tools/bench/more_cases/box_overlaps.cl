// Builds the bit masks of overlapping boxes for non-maximum suppression in an object detector.
//@ global 3008 47
//@ local 64 1
//@ out ulong 3000*47
//@ in int 12000 20 300
//@ value int 3000
//@ value float 0.5
//@ tolerance 0
#define BLOCK 64

// A box comes as x, y, width and height in pixels.
float4 corners(int4 box) { return convert_float4((int4)(box.xy, box.xy + box.zw)); }

bool overlaps(float4 a, float4 b, float threshold) {
  float w = fmax(fmin(a.z, b.z) - fmax(a.x, b.x), 0.0f);
  float h = fmax(fmin(a.w, b.w) - fmax(a.y, b.y), 0.0f);
  float shared = w * h;
  float areas = (a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y);
  return shared > threshold * (areas - shared);
}

__kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1)))
void run(__global ulong *masks, __global const int4 *boxes, int count, float threshold) {
  __local float4 tile[BLOCK];
  const int lid = get_local_id(0), row_block = get_group_id(0), col_block = get_group_id(1);
  if (row_block > col_block) return;
  const int rows = min(count - row_block * BLOCK, BLOCK);
  const int cols = min(count - col_block * BLOCK, BLOCK);
  if (lid < cols) tile[lid] = corners(boxes[col_block * BLOCK + lid]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < rows) {
    const int me = row_block * BLOCK + lid;
    const float4 box = corners(boxes[me]);
    ulong mask = 0;
    for (int i = row_block == col_block ? lid + 1 : 0; i < cols; i++)
      if (overlaps(box, tile[i], threshold)) mask |= 1UL << i;
    masks[me * get_num_groups(1) + col_block] = mask;
  }
}
