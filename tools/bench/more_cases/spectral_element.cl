// Applies the Laplacian on high-order hexahedral elements as tensor contractions in local memory.
//@ global 9000 6 6
//@ local 6 6 6
//@ out double 324000
//@ in double 324000 -1 1
//@ in double 1944000 0.1 1
//@ in double 36 -2 2
//@ options -DP=6
//@ tolerance 1e-12
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define NODES (P * P * P)

kernel void run(global double *result, global const double *field, global const double *metric,
                global const double *derivative) {
  local double D[P][P], u[P][P][P], fr[P][P][P], fs[P][P][P], ft[P][P][P];
  const int i = get_local_id(0), j = get_local_id(1), k = get_local_id(2);
  const int element = get_group_id(0), node = (k * P + j) * P + i;
  if (k == 0) D[j][i] = derivative[j * P + i];
  u[k][j][i] = field[element * NODES + node];
  barrier(CLK_LOCAL_MEM_FENCE);
  double ur = 0, us = 0, ut = 0;
  for (int m = 0; m < P; m++) {
    ur += D[i][m] * u[k][j][m];
    us += D[j][m] * u[k][m][i];
    ut += D[k][m] * u[m][j][i];
  }
  global const double *g = metric + element * 6 * NODES + node;
  fr[k][j][i] = g[0] * ur + g[NODES] * us + g[2 * NODES] * ut;
  fs[k][j][i] = g[NODES] * ur + g[3 * NODES] * us + g[4 * NODES] * ut;
  ft[k][j][i] = g[2 * NODES] * ur + g[4 * NODES] * us + g[5 * NODES] * ut;
  barrier(CLK_LOCAL_MEM_FENCE);
  double sum = 0;
  for (int m = 0; m < P; m++)
    sum += D[m][i] * fr[k][j][m] + D[m][j] * fs[k][m][i] + D[m][k] * ft[m][j][i];
  result[element * NODES + node] = sum;
}
