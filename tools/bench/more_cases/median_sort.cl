// A median by insertion sort: divergent indices into a private array.
//@ global 512 256
//@ local 16 16
//@ out float 131072
//@ in float 132612 0 1
//@ tolerance 0
kernel void run(global float *dst, global const float *src) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
  float window[9];
  for (int n = 0; n < 9; ++n) {
    float v = src[(y + n / 3) * (width + 2) + x + n % 3];
    int i = n;
    for (; i > 0 && window[i - 1] > v; --i) window[i] = window[i - 1];
    window[i] = v;
  }
  dst[y * width + x] = window[4];
}
