// The first stage of a dot product: a fixed range strides over the data, then reduces.
//@ global 4096
//@ local 256
//@ out double 16
//@ in double 2000000 0 1
//@ in double 2000000 0 1
//@ scratch double 256
//@ value int 2000000
//@ tolerance 1e-12
kernel void run(global double *sums, global const double *a, global const double *b, local double *part, int n) {
  size_t l = get_local_id(0);
  part[l] = 0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) part[l] += a[i] * b[i];
  for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < s) part[l] += part[l + s];
  }
  if (l == 0) sums[get_group_id(0)] = part[0];
}
