// Looks up the macroscopic cross sections that each neutron meets, from its material's nuclides.
//@ global 65536
//@ local 256
//@ out double 65536*5
//@ in double 65536 0 1
//@ in int 65536 0 12
//@ sorted double 4096 0 1
//@ in double 68*4096*5 0 20
//@ in int 12 3 35
//@ in int 12*34 0 68
//@ in double 12*34 0 0.05
//@ value int 4096
//@ value int 34
//@ tolerance 1e-11
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
  double total, elastic, absorption, fission, nu_fission;
} Sections;

long grid_search(__global const double *grid, long n, double energy) {
  long lower = 0, upper = n - 1;
  while (upper - lower > 1) {
    const long middle = lower + (upper - lower) / 2;
    if (grid[middle] > energy)
      upper = middle;
    else
      lower = middle;
  }
  return lower;
}

__kernel void run(__global Sections *macro, __global const double *energies,
                  __global const int *materials, __global const double *grid,
                  __global const Sections *tables, __global const int *nuclide_counts,
                  __global const int *nuclides, __global const double *concentrations, int points,
                  int max_nuclides) {
  const size_t i = get_global_id(0);
  const double energy = clamp(energies[i], grid[0], grid[points - 1]);
  const int material = materials[i];
  const long k = grid_search(grid, points, energy);
  const double f = (energy - grid[k]) / (grid[k + 1] - grid[k]);
  Sections sum = {0};
  for (int j = 0; j < nuclide_counts[material]; j++) {
    const long nuclide = nuclides[material * max_nuclides + j];
    const double c = concentrations[material * max_nuclides + j];
    __global const Sections *low = &tables[nuclide * points + k], *high = low + 1;
    sum.total += c * (low->total + f * (high->total - low->total));
    sum.elastic += c * (low->elastic + f * (high->elastic - low->elastic));
    sum.absorption += c * (low->absorption + f * (high->absorption - low->absorption));
    sum.fission += c * (low->fission + f * (high->fission - low->fission));
    sum.nu_fission += c * (low->nu_fission + f * (high->nu_fission - low->nu_fission));
  }
  macro[i] = sum;
}
