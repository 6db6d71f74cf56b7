// Interpolates a Bayer mosaic into RGB with gradient-corrected filters, through a local tile.
//@ global 1216 816
//@ local 16 16
//@ out float 3878448
//@ in ushort 969612 512 16383
//@ scratch float 400
//@ value int 1203
//@ value int 806
//@ value uint 2492765332
//@ value float 512
int colour_at(int x, int y, uint pattern) { return pattern >> (((y & 7) * 2 + (x & 1)) * 2) & 3; }

int mirror(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }

kernel void run(global float4 *rgb, global const ushort *raw, local float *tile, const int width,
                const int height, const uint pattern, const float black) {
  const int lw = get_local_size(0), lh = get_local_size(1), stride = lw + 4;
  const int left = get_group_id(0) * lw - 2, top = get_group_id(1) * lh - 2;
  for (int n = mad24((int)get_local_id(1), lw, (int)get_local_id(0)); n < stride * (lh + 4);
       n += lw * lh) {
    int sx = mirror(left + n % stride, width), sy = mirror(top + n / stride, height);
    tile[n] = (raw[sy * width + sx] - black) / (16383.0f - black);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  local const float *p = tile + (y - top) * stride + x - left;
  const float h1 = p[-1] + p[1], v1 = p[-stride] + p[stride];
  const float h2 = p[-2] + p[2], v2 = p[-2 * stride] + p[2 * stride];
  const float corners = p[-stride - 1] + p[-stride + 1] + p[stride - 1] + p[stride + 1];
  const int c = colour_at(x, y, pattern);
  float4 pixel;
  if (c == 1) {
    float along = (5 * p[0] + 4 * h1 - h2 - corners + 0.5f * v2) / 8;
    float across = (5 * p[0] + 4 * v1 - v2 - corners + 0.5f * h2) / 8;
    if (colour_at(x + 1, y, pattern) == 0) pixel = (float4)(along, p[0], across, 1);
    else pixel = (float4)(across, p[0], along, 1);
  } else {
    float green = (4 * p[0] + 2 * (h1 + v1) - h2 - v2) / 8;
    float opposite = (6 * p[0] + 2 * corners - 1.5f * (h2 + v2)) / 8;
    pixel = (float4)(p[0], green, opposite, 1);
    if (c == 2) pixel = pixel.zyxw;
  }
  rgb[y * width + x] = fmax(pixel, 0.0f);
}
