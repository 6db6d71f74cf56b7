// Finds the largest stable time step and the water's volume in each block of a flood model's grid.
//@ global 1008 800
//@ local 16 16
//@ out double 63*50
//@ out double 63*50
//@ in double 1002*802*3 -1 3
//@ in double 1002*802 -1 1.5
//@ scratch double 256
//@ scratch double 256
//@ value int 1000
//@ value int 800
//@ value double 2
//@ value double 0.45
//@ tolerance 1e-11
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define GRAVITY 9.81
#define DRY 1e-3
#define MAX_STEP 60.0

typedef struct {
  double surface, discharge_x, discharge_y;
} Cell;

// The grid has a ring of ghost cells.
__kernel void run(__global double *steps, __global double *volumes, __global const Cell *cells,
                  __global const double *bed, __local double *least, __local double *volume,
                  int nx, int ny, double dx, double courant) {
  const int i = get_global_id(0), j = get_global_id(1);
  const int lid = get_local_id(1) * get_local_size(0) + get_local_id(0);
  least[lid] = MAX_STEP;
  volume[lid] = 0.0;
  if (i < nx && j < ny) {
    const int at = (j + 1) * (nx + 2) + i + 1;
    const Cell c = cells[at];
    const double depth = c.surface - bed[at];
    if (depth > DRY) {
      const double flow = fmax(fabs(c.discharge_x), fabs(c.discharge_y)) / depth;
      least[lid] = courant * dx / (flow + sqrt(GRAVITY * depth));
      volume[lid] = depth * dx * dx;
    }
  }
  for (int active = get_local_size(0) * get_local_size(1) / 2; active > 0; active >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) {
      least[lid] = fmin(least[lid], least[lid + active]);
      volume[lid] += volume[lid + active];
    }
  }
  if (lid == 0) {
    const int block = get_group_id(1) * get_num_groups(0) + get_group_id(0);
    steps[block] = least[0];
    volumes[block] = volume[0];
  }
}
