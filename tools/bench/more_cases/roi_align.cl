// Pools a fixed grid of bilinear samples from each proposed region of a detector's feature maps.
//@ global 48*64*49
//@ local 256
//@ out float 48*64*49
//@ in float 64*50*68 -1 1
//@ in float 48*4 8 440
//@ value int 48*64*49
//@ value int 64
//@ value int 50
//@ value int 68
//@ value int 7
//@ value float 0.0625
//@ tolerance 1e-4
float interpolate(__global const float *map, int height, int width, float y, float x) {
  if (y < -1.0f || y > height || x < -1.0f || x > width) return 0.0f;
  y = clamp(y, 0.0f, height - 1.0f);
  x = clamp(x, 0.0f, width - 1.0f);
  const int y0 = (int)y, x0 = (int)x, y1 = min(y0 + 1, height - 1), x1 = min(x0 + 1, width - 1);
  const float ly = y - y0, lx = x - x0, hy = 1.0f - ly, hx = 1.0f - lx;
  return hy * hx * map[y0 * width + x0] + hy * lx * map[y0 * width + x1] +
         ly * hx * map[y1 * width + x0] + ly * lx * map[y1 * width + x1];
}

// A region is its corner and then its size, in pixels of the picture.
__kernel void run(__global float *pooled, __global const float *features,
                  __global const float *regions, int total, int channels, int height, int width,
                  int bins, float scale) {
  for (int index = get_global_id(0); index < total; index += get_global_size(0)) {
    const int px = index % bins, py = index / bins % bins;
    const int c = index / bins / bins % channels, n = index / bins / bins / channels;
    __global const float *region = regions + 4 * n;
    const float left = region[0] * scale - 0.5f, top = region[1] * scale - 0.5f;
    const float bin_w = region[2] * scale / bins, bin_h = region[3] * scale / bins;
    const int grid_w = (int)ceil(bin_w), grid_h = (int)ceil(bin_h);
    float sum = 0.0f;
    for (int iy = 0; iy < grid_h; iy++) {
      const float y = top + py * bin_h + (iy + 0.5f) * bin_h / grid_h;
      for (int ix = 0; ix < grid_w; ix++) {
        const float x = left + px * bin_w + (ix + 0.5f) * bin_w / grid_w;
        sum += interpolate(features + c * height * width, height, width, y, x);
      }
    }
    pooled[index] = sum / max(grid_w * grid_h, 1);
  }
}
