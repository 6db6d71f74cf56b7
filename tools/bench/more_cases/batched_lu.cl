// Factors a batch of small matrices into LU form with partial pivoting, a group for each matrix.
//@ global 34800
//@ local 29
//@ out double 1009200
//@ out int 34800
//@ in double 1009200 -1 1
//@ value int 29
//@ tolerance 1e-10
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define MAX_N 32

__kernel void run(__global double *factors, __global int *pivots, __global const double *matrices,
                  const int n) {
  __local double a[MAX_N][MAX_N + 1];
  const int t = get_local_id(0);
  const size_t batch = get_group_id(0), offset = batch * n * n;
  for (int col = 0; col < n; col++) a[t][col] = matrices[offset + col * n + t];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int row = k + 1; row < n; row++)
      if (fabs(a[row][k]) > fabs(a[pivot][k])) pivot = row;
    if (t == k) pivots[batch * n + k] = pivot + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    double held = a[k][t];
    a[k][t] = a[pivot][t];
    a[pivot][t] = held;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t > k) {
      double factor = a[t][k] /= a[k][k];
      for (int col = k + 1; col < n; col++) a[t][col] -= factor * a[k][col];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int col = 0; col < n; col++) factors[offset + col * n + t] = a[t][col];
}
