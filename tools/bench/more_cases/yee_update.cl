// Advances the electric field on a 3-D Yee grid, with coefficients looked up by material.
//@ global 128 96 64
//@ local 32 4 1
//@ inout float 737280 -1 1
//@ inout float 737280 -1 1
//@ inout float 737280 -1 1
//@ in float 737280 -1 1
//@ in float 737280 -1 1
//@ in float 737280 -1 1
//@ in uchar 737280 0 6
//@ in float 24 0.2 1
//@ value int 120
//@ value int 96
//@ value int 64
#define IDX(i, j, k) (((k) * ny + (j)) * nx + (i))

typedef struct {
  float keep, by_dx, by_dy, by_dz;
} Material;

__kernel void run(__global float *restrict ex, __global float *restrict ey,
                  __global float *restrict ez, __global const float *restrict hx,
                  __global const float *restrict hy, __global const float *restrict hz,
                  __global const uchar *restrict id, __constant Material *materials, int nx,
                  int ny, int nz) {
  int i = get_global_id(0), j = get_global_id(1), k = get_global_id(2);
  if (i >= nx || j >= ny || k >= nz) return;
  int c = IDX(i, j, k);
  Material m = materials[id[c]];
  if (j > 0 && k > 0)
    ex[c] = m.keep * ex[c] + m.by_dy * (hz[c] - hz[IDX(i, j - 1, k)]) -
            m.by_dz * (hy[c] - hy[IDX(i, j, k - 1)]);
  if (i > 0 && k > 0)
    ey[c] = m.keep * ey[c] + m.by_dz * (hx[c] - hx[IDX(i, j, k - 1)]) -
            m.by_dx * (hz[c] - hz[IDX(i - 1, j, k)]);
  if (i > 0 && j > 0)
    ez[c] = m.keep * ez[c] + m.by_dx * (hy[c] - hy[IDX(i - 1, j, k)]) -
            m.by_dy * (hx[c] - hx[IDX(i, j - 1, k)]);
}
