// Combines two children's partial likelihoods at a node of a phylogeny, with rescaling by site.
//@ global 16 16384 4
//@ local 16 4 1
//@ out float 65536*4*4
//@ out int 65536*4
//@ in float 65536*4*4 0.001 1
//@ in float 65536*4*4 0.001 1
//@ in float 64 0.01 0.7
//@ in float 64 0.01 0.7
//@ value int 65536
// A group covers 16 sites of one rate category, with a work-item for each of the four bases.
__kernel void run(__global float *parent, __global int *exponents, __global const float *left,
                  __global const float *right, __global const float *left_matrices,
                  __global const float *right_matrices, int sites) {
  __local float left_matrix[16], right_matrix[16];
  __local float left_part[64], right_part[64], product[64];
  const int tx = get_local_id(0), ty = get_local_id(1), category = get_group_id(2);
  const int base = tx & 3, slot = ty * 4 + (tx >> 2);
  const int site = category * sites + get_group_id(1) * 16 + slot;
  left_part[slot * 4 + base] = left[site * 4 + base];
  right_part[slot * 4 + base] = right[site * 4 + base];
  if (ty == 0) {
    left_matrix[tx] = left_matrices[category * 16 + tx];
    right_matrix[tx] = right_matrices[category * 16 + tx];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  float a = 0.0f, b = 0.0f;
#pragma unroll
  for (int j = 0; j < 4; j++) {
    a = fma(left_matrix[j * 4 + base], left_part[slot * 4 + j], a);
    b = fma(right_matrix[j * 4 + base], right_part[slot * 4 + j], b);
  }
  product[slot * 4 + base] = a * b;
  barrier(CLK_LOCAL_MEM_FENCE);

  __local const float *mine = product + slot * 4;
  int exponent;
  frexp(fmax(fmax(mine[0], mine[1]), fmax(mine[2], mine[3])), &exponent);
  parent[site * 4 + base] = ldexp(a * b, -exponent);
  if (base == 0) exponents[site] = exponent;
}
