// One tridiagonal system for each work-item, solved in a private array.
//@ global 8192
//@ local 32
//@ out double 524288
//@ in double 524288 4 5
//@ in double 524288 -1 1
//@ tolerance 1e-12
kernel void run(global double *x, global const double *diagonal, global const double *right) {
  size_t i = get_global_id(0), n = get_global_size(0);
  double upper[64], partial[64], c = 0, d = 0;
  for (int k = 0; k < 64; ++k) {
    c = 1 / (diagonal[k * n + i] - c);
    d = (right[k * n + i] - d) * c;
    upper[k] = c, partial[k] = d;
  }
  d = 0;
  for (int k = 63; k >= 0; --k) x[k * n + i] = d = partial[k] - upper[k] * d;
}
