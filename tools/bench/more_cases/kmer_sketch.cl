// Builds a HyperLogLog sketch of the canonical k-mers in a set of DNA reads.
//@ global 16000
//@ out uint 16384
//@ in uchar 2416000 0 100
//@ value int 151
//@ value int 21
//@ value int 14
//@ tolerance 0
ulong scramble(ulong h) {
  h = (h ^ (h >> 33)) * 0xff51afd7ed558ccdUL;
  h = (h ^ (h >> 33)) * 0xc4ceb9fe1a85ec53UL;
  return h ^ (h >> 33);
}

kernel void run(volatile global uint *ranks, global const uchar *reads, int read_length, int k,
                int index_bits) {
  global const uchar *read = reads + get_global_id(0) * read_length;
  const ulong mask = (1UL << 2 * k) - 1;
  ulong forward = 0, reverse = 0;
  int valid = 0;
  for (int i = 0; i < read_length; i++) {
    if (read[i] == 0) {  // An uncalled base.
      valid = 0;
      continue;
    }
    ulong base = read[i] & 3;
    forward = (forward << 2 | base) & mask;
    reverse = reverse >> 2 | (3 - base) << 2 * (k - 1);
    if (++valid < k) continue;
    ulong h = scramble(min(forward, reverse));
    atomic_max(&ranks[h >> (64 - index_bits)], (uint)clz(h << index_bits | 1) + 1);
  }
}
