// A long, very divergent loop on 64-bit integers.
//@ global 65536
//@ local 64
//@ out int 65536
//@ tolerance 0
kernel void run(global int *steps) {
  ulong n = get_global_id(0) + 1;
  int count = 0;
  for (; n != 1; ++count) n = n & 1 ? 3 * n + 1 : n / 2;
  steps[get_global_id(0)] = count;
}
