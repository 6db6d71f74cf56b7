// One damped block-Jacobi sweep of a multigrid smoother, on 3x3 blocks in padded ELLPACK form.
//@ global 40192
//@ local 256
//@ out float 120000
//@ in float 120000 -1 1
//@ in float 120000 -1 1
//@ in int 40000*10 -6000 40000
//@ in float 40000*90 -0.2 0.2
//@ in float 40000*9 -1 1
//@ value int 40000
//@ value int 10
//@ value float 0.72
#define B 3

// Matrices are stored with the row as the fastest axis. A negative column is padding.
kernel void run(global float *x_new, global const float *x, global const float *rhs,
                global const int *columns, global const float *values,
                global const float *inverse_diagonal, int rows, int width, float omega) {
  for (size_t row = get_global_id(0); row < rows; row += get_global_size(0)) {
    float residual[B];
    for (int i = 0; i < B; i++) residual[i] = rhs[row * B + i];
    for (int k = 0; k < width; k++) {
      const int column = columns[k * rows + row];
      if (column < 0) continue;
      for (int j = 0; j < B; j++) {
        const float xj = x[column * B + j];
        for (int i = 0; i < B; i++) residual[i] -= values[((k * B + i) * B + j) * rows + row] * xj;
      }
    }
    for (int i = 0; i < B; i++) {
      float change = 0.0f;
      for (int j = 0; j < B; j++)
        change += inverse_diagonal[(i * B + j) * rows + row] * residual[j];
      x_new[row * B + i] = x[row * B + i] + omega * change;
    }
  }
}
