// Computes the Reed-Solomon parity shards of a storage stripe, on bytes of GF(256) packed in words.
//@ global 16384
//@ local 128
//@ out uint 4*16384*4
//@ in uint 10*16384*4 0 4294967296
//@ in uchar 4*10 1 256
//@ value uint 10
//@ value uint 16384
//@ options -DPARITY=4
//@ tolerance 0
static uint4 times_two(uint4 v) {
  const uint4 top = v & 0x80808080u;
  return ((v ^ top) << 1) ^ ((top >> 7) * 0x1du);
}

__kernel void run(__global uint4 *parity, __global const uint4 *data, __constant uchar *matrix,
                  uint shards, uint shard_length) {
  const uint i = get_global_id(0);
  if (i >= shard_length) return;
  uint4 sums[PARITY];
  for (int p = 0; p < PARITY; p++) sums[p] = 0;
  for (uint s = 0; s < shards; s++) {
    uint4 power = data[s * shard_length + i];
    for (int bit = 0; bit < 8; bit++) {
      for (int p = 0; p < PARITY; p++)
        if (matrix[p * shards + s] >> bit & 1) sums[p] ^= power;
      power = times_two(power);
    }
  }
  for (int p = 0; p < PARITY; p++) parity[p * shard_length + i] = sums[p];
}
