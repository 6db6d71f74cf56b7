// Solves Kepler's equation by Newton's method to place each asteroid at a given time.
//@ global 100003
//@ out double 300009
//@ in double 100003 1.5 5
//@ in double 100003 0 0.95
//@ in double 400012 0 6.283
//@ value double 3652.5
//@ tolerance 1e-9
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define GAUSS_K 0.01720209895

__kernel void run(__global double *positions, __global const double *semi_major,
                  __global const double *eccentricity, __global const double4 *angles,
                  double days) {
  size_t i = get_global_id(0);
  double a = semi_major[i], e = eccentricity[i];
  double tilt = angles[i].x / 12, node = angles[i].y, perihelion = angles[i].z;
  double mean = fmod(angles[i].w + GAUSS_K * pow(a, -1.5) * days, 2 * M_PI);
  double anomaly = e < 0.8 ? mean : M_PI, change;
  int steps = 0;
  do {
    change = (anomaly - e * sin(anomaly) - mean) / (1 - e * cos(anomaly));
    anomaly -= change;
  } while (fabs(change) > 1e-12 && ++steps < 30);
  double r = a * (1 - e * cos(anomaly));
  double u = perihelion + atan2(sqrt(1 - e * e) * sin(anomaly), cos(anomaly) - e);
  double3 p = (double3)(cos(node) * cos(u) - sin(node) * sin(u) * cos(tilt),
                        sin(node) * cos(u) + cos(node) * sin(u) * cos(tilt), sin(u) * sin(tilt));
  vstore3(r * p, i, positions);
}
