// Pooling in a neural network, with the channel as the fastest axis and dimension 2.
//@ global 56 56 64
//@ local 2 2 16
//@ out float 200704
//@ in float 817216 -1 1
kernel void run(global float *pooled, global const float *x) {
  int row = get_global_id(0), column = get_global_id(1), channel = get_global_id(2);
  float most = -INFINITY;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) most = fmax(most, x[((2 * row + i) * 113 + 2 * column + j) * 64 + channel]);
  pooled[(row * 56 + column) * 64 + channel] = most;
}
