// Advects a scalar on a periodic 3-D grid with fifth-order upwind WENO derivatives.
//@ global 70 62 54
//@ out double 234360
//@ in double 234360 0 1
//@ in double 703080 -1 1
//@ value int 70
//@ value int 62
//@ value int 54
//@ value double 0.05
//@ tolerance 1e-11
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SQ(x) ((x) * (x))
#define AT(i, j, k) ((((k) + nz) % nz * ny + ((j) + ny) % ny) * nx + ((i) + nx) % nx)

double weno(double a, double b, double c, double d, double e) {
  double s0 = 13.0 / 12.0 * SQ(a - 2 * b + c) + 0.25 * SQ(a - 4 * b + 3 * c);
  double s1 = 13.0 / 12.0 * SQ(b - 2 * c + d) + 0.25 * SQ(b - d);
  double s2 = 13.0 / 12.0 * SQ(c - 2 * d + e) + 0.25 * SQ(3 * c - 4 * d + e);
  double w0 = 0.1 / SQ(s0 + 1e-6), w1 = 0.6 / SQ(s1 + 1e-6), w2 = 0.3 / SQ(s2 + 1e-6);
  return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
         (6 * (w0 + w1 + w2));
}

double upwind(const double *q, double u) {
  if (u > 0) return u * weno(q[1] - q[0], q[2] - q[1], q[3] - q[2], q[4] - q[3], q[5] - q[4]);
  return u * weno(q[6] - q[5], q[5] - q[4], q[4] - q[3], q[3] - q[2], q[2] - q[1]);
}

__kernel void run(__global double *next, __global const double *phi, __global const double *wind,
                  int nx, int ny, int nz, double dt) {
  int i = get_global_id(0), j = get_global_id(1), k = get_global_id(2);
  int cell = (k * ny + j) * nx + i, cells = nx * ny * nz;
  double qx[7], qy[7], qz[7];
  for (int m = -3; m <= 3; m++) {
    qx[m + 3] = phi[AT(i + m, j, k)];
    qy[m + 3] = phi[AT(i, j + m, k)];
    qz[m + 3] = phi[AT(i, j, k + m)];
  }
  next[cell] = phi[cell] - dt * (upwind(qx, wind[cell]) + upwind(qy, wind[cell + cells]) +
                                 upwind(qz, wind[cell + 2 * cells]));
}
