// A spatial join: finds which of up to 32 polygons hold each point, by counting edge crossings.
//@ global 8192
//@ local 128
//@ out uint 8000
//@ in double 8000 0 10
//@ in double 8000 0 10
//@ sorted int 25 0 600
//@ in double 600 1 9
//@ in double 600 1 9
//@ value int 8000
//@ value int 24
//@ tolerance 0
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void run(global uint *hits, global const double *px, global const double *py,
                global const int *starts, global const double *vx, global const double *vy,
                int points, int polygons) {
  const int id = get_global_id(0);
  if (id >= points) return;
  const double x = px[id], y = py[id];
  uint mask = 0;
  for (int p = 0; p < polygons; p++) {
    const int begin = starts[p], end = starts[p + 1];
    if (end - begin < 3) continue;
    bool inside = false;
    for (int i = begin, j = end - 1; i < end; j = i++) {
      if ((vy[i] > y) != (vy[j] > y) &&
          x < (vx[j] - vx[i]) * (y - vy[i]) / (vy[j] - vy[i]) + vx[i])
        inside = !inside;
    }
    if (inside) mask |= 1u << p;
  }
  hits[id] = mask;
}
