// The nearest of many 256-bit descriptors, by counting bits.
//@ global 4096
//@ local 64
//@ out int 4096
//@ in ulong 16384 0 9000000000000000000
//@ in ulong 2048 0 9000000000000000000
//@ tolerance 0
kernel void run(global int *nearest, global const ulong4 *queries, global const ulong4 *known) {
  ulong4 query = queries[get_global_id(0)];
  int least = 999, at = 0;
  for (int j = 0; j < 512; ++j) {
    ulong4 bits = popcount(query ^ known[j]);
    int distance = bits.x + bits.y + bits.z + bits.w;
    if (distance < least) least = distance, at = j;
  }
  nearest[get_global_id(0)] = at;
}
