// Gaussian elimination with pivoting, of a 4 by 4 system in double for each work-item.
//@ global 32768
//@ local 64
//@ out double 131072
//@ in double 655360 -1 1
//@ tolerance 1e-7
kernel void run(global double *x, global const double *systems) {
  double a[4][5];
  for (int i = 0; i < 20; ++i) a[i / 5][i % 5] = systems[get_global_id(0) * 20 + i];
  for (int c = 0; c < 4; ++c) {
    int p = c;
    for (int r = c + 1; r < 4; ++r)
      if (fabs(a[r][c]) > fabs(a[p][c])) p = r;
    for (int j = c; j < 5; ++j) {
      double t = a[p][j];
      a[p][j] = a[c][j], a[c][j] = t;
    }
    for (int r = 0; r < 4; ++r) {
      double f = r == c ? 0 : a[r][c] / a[c][c];
      for (int j = c; j < 5; ++j) a[r][j] -= f * a[c][j];
    }
  }
  for (int r = 0; r < 4; ++r) x[get_global_id(0) * 4 + r] = a[r][4] / a[r][r];
}
