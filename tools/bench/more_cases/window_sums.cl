// A running total and a row number within each partition of a sorted table, by a segmented scan.
//@ global 524288
//@ local 256
//@ out long 524288
//@ out int 524288
//@ out long 2048
//@ sorted int 524288 0 20000
//@ in int 524288 -50000 100000
//@ scratch long 256
//@ scratch int 256
//@ scratch uchar 256
//@ tolerance 0
// A later kernel adds the carries to the partitions that cross from one group into the next.
__kernel void run(__global long *running, __global int *row_number, __global long *carries,
                  __global const int *keys, __global const int *values, __local long *sums,
                  __local int *counts, __local uchar *closed) {
  const size_t row = get_global_id(0);
  const uint lid = get_local_id(0), size = get_local_size(0);
  long sum = values[row];
  int count = 1;
  uchar head = row == 0 || keys[row] != keys[row - 1];
  for (uint offset = 1; offset < size; offset *= 2) {
    sums[lid] = sum;
    counts[lid] = count;
    closed[lid] = head;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid >= offset && !head) {
      sum += sums[lid - offset];
      count += counts[lid - offset];
      head = closed[lid - offset];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  running[row] = sum;
  row_number[row] = count;
  if (lid == size - 1) carries[get_group_id(0)] = sum;
}
