// Scores both strands of a genome against binding-site motifs, and counts the hits of each motif.
//@ global 65536 12
//@ local 256 1
//@ inout uint 12
//@ inout int 12
//@ out uchar 65536*12
//@ in uchar 16384+8 0 256
//@ in short 12*24*4 -300 160
//@ in int 12 8 25
//@ value int 100
//@ tolerance 0
#define MAX_WIDTH 24

// Four bases share a byte, coded so that 3 - base is the complement.
static inline uint base_at(__global const uchar *genome, uint position) {
  return genome[position >> 2] >> ((position & 3) * 2) & 3;
}

__kernel void run(__global uint *hit_counts, __global int *best_scores, __global uchar *strands,
                  __global const uchar *genome, __global const short *matrices,
                  __global const int *widths, int threshold) {
  __local short odds[MAX_WIDTH * 4];
  const uint position = get_global_id(0), motif = get_global_id(1);
  const int width = widths[motif];
  for (int i = get_local_id(0); i < width * 4; i += get_local_size(0))
    odds[i] = matrices[motif * MAX_WIDTH * 4 + i];
  barrier(CLK_LOCAL_MEM_FENCE);

  int forward = 0, reverse = 0;
  for (int i = 0; i < width; i++) {
    const uint base = base_at(genome, position + i);
    forward += odds[4 * i + base];
    reverse += odds[4 * (width - 1 - i) + 3 - base];
  }
  const uchar found = (forward >= threshold) | (reverse >= threshold) << 1;
  strands[motif * get_global_size(0) + position] = found;
  if (found) {
    atomic_inc(&hit_counts[motif]);
    atomic_max(&best_scores[motif], max(forward, reverse));
  }
}
