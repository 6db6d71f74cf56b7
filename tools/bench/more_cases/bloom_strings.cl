// Adds a column of strings of uneven length to a Bloom filter, with MurmurHash3 and atomic or.
//@ global 100096
//@ local 128
//@ inout uint 65536
//@ in uchar 2000000 32 127
//@ sorted int 100001 0 2000000
//@ value int 100000
//@ value uint 2097143
//@ value int 4
//@ tolerance 0
uint scramble(uint k) { return rotate(k * 0xcc9e2d51u, 15u) * 0x1b873593u; }

uint finish(uint h) {
  h = (h ^ (h >> 16)) * 0x85ebca6bu;
  h = (h ^ (h >> 13)) * 0xc2b2ae35u;
  return h ^ (h >> 16);
}

uint murmur3(__global const uchar *key, int size, uint h) {
  const int words = size / 4;
  for (int i = 0; i < words; i++)
    h = rotate(h ^ scramble(as_uint(vload4(i, key))), 13u) * 5 + 0xe6546b64u;
  __global const uchar *tail = key + 4 * words;
  uint k = 0;
  switch (size & 3) {
  case 3: k ^= tail[2] << 16;  // Falls through.
  case 2: k ^= tail[1] << 8;   // Falls through.
  case 1: h ^= scramble(k ^ tail[0]);
  }
  return finish(h ^ size);
}

__kernel void run(volatile __global uint *filter, __global const uchar *chars,
                  __global const int *offsets, int rows, uint bits, int hashes) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  const int start = offsets[row];
  const uint first = murmur3(chars + start, offsets[row + 1] - start, 42);
  const uint second = finish(first + 0x9e3779b9u) | 1;
  for (int i = 0; i < hashes; i++) {
    const uint bit = (first + i * second) % bits;
    atomic_or(&filter[bit / 32], 1u << (bit % 32));
  }
}
