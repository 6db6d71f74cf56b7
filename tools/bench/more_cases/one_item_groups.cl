// Written for a CPU: groups of one work-item, each with a long chunk of its own.
//@ global 64
//@ local 1
//@ out int 2097152
//@ in int 2097152 0 1000
//@ value int 32768
//@ tolerance 0
kernel void run(global int *y, global const int *x, int chunk) {
  int first = get_group_id(0) * chunk;
  for (int i = first; i < first + chunk; ++i) y[i] = max(x[i] * 3 - 700, 0) >> 1;
}
