// Denoises a grey image by averaging the pixels whose surrounding patches look alike.
//@ global 128 96
//@ local 16 8
//@ out r32f 128 96
//@ in r32f 128 96
//@ value int 3
//@ value float 0.35
//@ tolerance 1e-4
#define PATCH 1

__constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void run(__write_only image2d_t dst, __read_only image2d_t src, int search, float h) {
  const int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (p.x >= get_image_width(dst) || p.y >= get_image_height(dst)) return;
  const float scale = 1.0f / (h * h * (2 * PATCH + 1) * (2 * PATCH + 1));
  float sum = 0.0f, total = 0.0f, heaviest = 0.0f;
  for (int sy = -search; sy <= search; sy++) {
    for (int sx = -search; sx <= search; sx++) {
      if (sx == 0 && sy == 0) continue;
      const int2 q = p + (int2)(sx, sy);
      float ssd = 0.0f;
      for (int y = -PATCH; y <= PATCH; y++) {
        for (int x = -PATCH; x <= PATCH; x++) {
          float d = read_imagef(src, nearest, p + (int2)(x, y)).x -
                    read_imagef(src, nearest, q + (int2)(x, y)).x;
          ssd += d * d;
        }
      }
      float w = exp(-ssd * scale);
      heaviest = fmax(heaviest, w);
      sum += w * read_imagef(src, nearest, q).x;
      total += w;
    }
  }
  // The pixel itself counts as much as its best match.
  sum += heaviest * read_imagef(src, nearest, p).x;
  write_imagef(dst, p, (float4)(sum / (total + heaviest), 0.0f, 0.0f, 1.0f));
}
