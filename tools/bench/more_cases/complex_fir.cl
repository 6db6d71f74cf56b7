// A filter over interleaved complex samples, indexed as plain floats.
//@ global 131072
//@ out float 262144
//@ in float 262208 -1 1
//@ in float 64 -1 1
//@ value int 32
kernel void run(global float *y, global const float *x, constant float *h, int taps) {
  int i = get_global_id(0);
  float re = 0, im = 0;
  for (int k = 0; k < taps; ++k) {
    float a = x[2 * (i + k)], b = x[2 * (i + k) + 1];
    re += a * h[2 * k] - b * h[2 * k + 1];
    im += a * h[2 * k + 1] + b * h[2 * k];
  }
  y[2 * i] = re, y[2 * i + 1] = im;
}
