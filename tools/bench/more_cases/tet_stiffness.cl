// Forms the 12x12 elastic stiffness matrix of each linear tetrahedron of a finite-element mesh.
//@ global 16384
//@ out double 16384*144
//@ in double 15000 0 1
//@ in int 65536 0 5000
//@ in double 16384 50 210
//@ value double 0.3
//@ value int 16384
//@ tolerance 1e-9
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void run(__global double *ke, __global const double *coords, __global const int4 *cells,
                  __global const double *young, const double nu, const int count) {
  const int e = get_global_id(0);
  if (e >= count) return;
  const int4 nodes = cells[e];
  const double3 origin = vload3(nodes.x, coords);
  const double3 a = vload3(nodes.y, coords) - origin;
  const double3 b = vload3(nodes.z, coords) - origin;
  const double3 c = vload3(nodes.w, coords) - origin;
  const double det = dot(a, cross(b, c));
  // A flat element adds nothing.
  const double inverse = fabs(det) > 1e-6 ? 1.0 / det : 0.0;

  double grad[4][3];
  vstore3(cross(b, c) * inverse, 0, grad[1]);
  vstore3(cross(c, a) * inverse, 0, grad[2]);
  vstore3(cross(a, b) * inverse, 0, grad[3]);
  for (int d = 0; d < 3; d++) grad[0][d] = -grad[1][d] - grad[2][d] - grad[3][d];

  const double volume = fabs(det) / 6.0;
  const double lambda = young[e] * nu / ((1.0 + nu) * (1.0 - 2.0 * nu));
  const double mu = young[e] / (2.0 * (1.0 + nu));
  for (int p = 0; p < 4; p++) {
    for (int q = 0; q < 4; q++) {
      double inner = 0.0;
      for (int d = 0; d < 3; d++) inner += grad[p][d] * grad[q][d];
      for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
          double k = lambda * grad[p][i] * grad[q][j] + mu * grad[p][j] * grad[q][i];
          if (i == j) k += mu * inner;
          ke[e * 144 + (3 * p + i) * 12 + 3 * q + j] = volume * k;
        }
      }
    }
  }
}
