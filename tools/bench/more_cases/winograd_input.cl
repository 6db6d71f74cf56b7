// Transforms padded feature maps into the 6x6 tiles of a Winograd F(4x4, 3x3) convolution.
//@ global 14 14 384
//@ out float 2709504
//@ in float 1161600 -1 1
//@ value int 55
//@ value int 55
//@ value int 1
void transform(float *v, int s) {
  float a = v[0], b = v[s], c = v[2 * s], d = v[3 * s], e = v[4 * s], f = v[5 * s];
  v[0] = 4 * a - 5 * c + e;
  v[s] = d + e - 4 * (b + c);
  v[2 * s] = e - d + 4 * (b - c);
  v[3 * s] = e - c + 2 * (d - b);
  v[4 * s] = e - c - 2 * (d - b);
  v[5 * s] = 4 * b - 5 * d + f;
}

kernel void run(global float *tiles, global const float *maps, int width, int height, int pad) {
  const int tx = get_global_id(0), ty = get_global_id(1), channel = get_global_id(2);
  const int across = get_global_size(0), down = get_global_size(1);
  float patch[36];
  for (int r = 0; r < 6; r++) {
    for (int c = 0; c < 6; c++) {
      int x = tx * 4 + c - pad, y = ty * 4 + r - pad;
      bool inside = x >= 0 && x < width && y >= 0 && y < height;
      patch[r * 6 + c] = inside ? maps[(channel * height + y) * width + x] : 0.0f;
    }
  }
  for (int c = 0; c < 6; c++) transform(patch + c, 6);
  for (int r = 0; r < 6; r++) transform(patch + 6 * r, 1);
  const size_t plane = across * down * get_global_size(2);
  global float *to = tiles + (channel * down + ty) * across + tx;
  for (int k = 0; k < 36; k++) to[k * plane] = patch[k];
}
