// A layer of a convolutional network, with padding and every size an argument.
//@ global 50176
//@ out float 50176
//@ in float 12544 -1 1
//@ in float 9216 -1 1
//@ value int 28
//@ value int 16
//@ value int 3
//@ tolerance 1e-4
kernel void run(global float *out, global const float *in, global const float *w, int size, int channels, int k) {
  int id = get_global_id(0), x = id % size, y = id / size % size, o = id / (size * size);
  float sum = 0;
  for (int c = 0; c < channels; ++c)
    for (int j = 0; j < k; ++j)
      for (int i = 0; i < k; ++i) {
        int u = x + i - k / 2, v = y + j - k / 2;
        if (u >= 0 && u < size && v >= 0 && v < size)
          sum += in[(c * size + v) * size + u] * w[((o * channels + c) * k + j) * k + i];
      }
  out[id] = fmax(sum, 0);
}
