// RUN: %weft explain '%s' --arch avx2 --local-size 64,1 | FileCheck '%s' --check-prefix=ROW
// RUN: %weft explain '%s' --arch avx2 --local-size 64,2 | FileCheck '%s' --check-prefix=ROWS

// In a group of one row, what depends on the row is still uniform after a barrier.
// ROW-NOT: divergent loop
// ROWS: divergent loop
kernel void sums(global int *out, global const int *in, global const int *lengths, local int *tile) {
  const int length = lengths[get_global_id(1)];
  tile[get_local_id(0)] = length + in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = get_local_id(0);
  for (int i = 0; i < length; ++i) sum = sum * 3 + tile[i];
  out[get_global_id(1) * 64 + get_global_id(0)] = sum;
}
