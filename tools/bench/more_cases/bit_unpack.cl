// Decodes a column stored as bit-packed offsets from a base, with one width for each block.
//@ global 2560000
//@ local 128
//@ out int 2560000
//@ in uint 1940001 0 4000000000
//@ in uchar 20000 1 24
//@ in int 20000 -1000000 1000000
//@ value int 97
//@ tolerance 0
kernel void run(global int *column, global const uint *pages, global const uchar *widths,
                global const int *bases, int page_words) {
  uint block = get_group_id(0);
  uint width = widths[block];
  uint bit = get_local_id(0) * width;
  global const uint *word = pages + block * page_words + bit / 32;
  uint shift = bit % 32;
  uint value = word[0] >> shift;
  if (shift + width > 32) value |= word[1] << (32 - shift);
  value &= (1u << width) - 1;
  int offset = (int)(value >> 1) ^ -(int)(value & 1);  // Zigzag coding.
  column[get_global_id(0)] = bases[block] + offset;
}
