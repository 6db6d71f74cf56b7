// Motion search: the sum of absolute differences of 8 by 8 blocks of bytes.
//@ global 120 64
//@ out uint 7680
//@ in uchar 524288 0 256
//@ in uchar 540672 0 256
//@ tolerance 0
kernel void run(global uint *best, global const uchar *frame, global const uchar *before) {
  int origin = get_global_id(1) * 8 * 1024 + get_global_id(0) * 8;
  uint least = UINT_MAX;
  for (int move = 0; move < 25; ++move) {
    ushort8 sum = 0;
    for (int row = 0; row < 8; ++row)
      sum += convert_ushort8(abs_diff(vload8(0, frame + origin + row * 1024),
                                      vload8(0, before + origin + (row + move / 5) * 1024 + move % 5)));
    ushort4 quad = sum.lo + sum.hi;
    least = min(least, (uint)(quad.x + quad.y + quad.z + quad.w) << 8 | move);
  }
  best[get_global_id(1) * 120 + get_global_id(0)] = least;
}
