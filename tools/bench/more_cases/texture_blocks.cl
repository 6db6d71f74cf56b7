// Compresses a texture to BC1: two 16-bit colours and sixteen 2-bit indices for each 4 by 4 block.
//@ global 256 192
//@ local 8 8
//@ out uint 256*192*2
//@ in uchar 1024*768*4 0 256
//@ value int 1024
//@ tolerance 0
ushort to_565(int3 c) { return (ushort)((c.x >> 3) << 11 | (c.y >> 2) << 5 | c.z >> 3); }

int3 from_565(ushort c) {
  const int r = c >> 11, g = c >> 5 & 63, b = c & 31;
  return (int3)(r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2);
}

__kernel void run(__global uint2 *blocks, __global const uchar4 *texels, int width) {
  const int bx = get_global_id(0), by = get_global_id(1);
  int3 colours[16], low = 255, high = 0;
  for (int i = 0; i < 16; i++) {
    colours[i] = convert_int3(texels[(4 * by + i / 4) * width + 4 * bx + i % 4].xyz);
    low = min(low, colours[i]);
    high = max(high, colours[i]);
  }
  // Pulling the ends in a little lowers the mean error.
  const int3 inset = (high - low) >> 4;
  const ushort first = to_565(high - inset), second = to_565(low + inset);

  uint indices = 0;
  if (first != second) {
    int3 palette[4];
    palette[0] = from_565(first);
    palette[1] = from_565(second);
    palette[2] = (2 * palette[0] + palette[1]) / 3;
    palette[3] = (palette[0] + 2 * palette[1]) / 3;
    for (int i = 0; i < 16; i++) {
      int least = INT_MAX;
      uint nearest = 0;
      for (uint p = 0; p < 4; p++) {
        const int3 d = colours[i] - palette[p];
        const int error = d.x * d.x + d.y * d.y + d.z * d.z;
        if (error < least) {
          least = error;
          nearest = p;
        }
      }
      indices |= nearest << (2 * i);
    }
  }
  blocks[by * (width / 4) + bx] = (uint2)(upsample(second, first), indices);
}
