// The last stage of adaptive histogram equalisation: blends the curves of the four nearest tiles.
//@ global 1920 1080
//@ local 32 8
//@ out uchar 1920*1080
//@ in uchar 1920*1080 0 256
//@ in uchar 64*256 0 256
//@ value int 1920
//@ value int 1920
//@ value int 1080
//@ value int 240
//@ value int 135
//@ value int 8
//@ value int 8
//@ tolerance 1e-3
__kernel void run(__global uchar *dst, __global const uchar *src, __global const uchar *curves,
                  int step, int cols, int rows, int tile_width, int tile_height, int tiles_x,
                  int tiles_y) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= cols || y >= rows) return;

  const float fx = (float)x / tile_width - 0.5f, fy = (float)y / tile_height - 0.5f;
  int left = convert_int_rtn(fx), top = convert_int_rtn(fy);
  const float wx = fx - left, wy = fy - top;
  const int right = min(left + 1, tiles_x - 1), bottom = min(top + 1, tiles_y - 1);
  left = max(left, 0);
  top = max(top, 0);

  const int at = mad24(y, step, x);
  __global const uchar *level = curves + src[at];
  const float upper = level[mad24(top, tiles_x, left) * 256] * (1.0f - wx) +
                      level[mad24(top, tiles_x, right) * 256] * wx;
  const float lower = level[mad24(bottom, tiles_x, left) * 256] * (1.0f - wx) +
                      level[mad24(bottom, tiles_x, right) * 256] * wx;
  dst[at] = convert_uchar_sat_rte(upper * (1.0f - wy) + lower * wy);
}
