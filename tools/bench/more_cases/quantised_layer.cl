// A dense layer with bytes for weights.
//@ global 1024 16
//@ local 64 1
//@ out int 16384
//@ in char 1048576 -127 127
//@ in char 16384 -127 127
//@ value int 256
//@ tolerance 0
kernel void run(global int *y, global const char4 *weights, global const char4 *x, int n) {
  int unit = get_global_id(0), sample = get_global_id(1), sum = 0;
  for (int k = 0; k < n; ++k) {
    int4 product = convert_int4(weights[unit * n + k]) * convert_int4(x[sample * n + k]);
    sum += product.x + product.y + product.z + product.w;
  }
  y[sample * 1024 + unit] = max(sum, 0);
}
