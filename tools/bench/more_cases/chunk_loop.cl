// Written for a CPU: groups of one work-item, each with a long stretch of its own.
//@ global 64
//@ local 1
//@ out float 1048576
//@ in float 1048576 -4 4
//@ value int 16384
kernel void run(global float *y, global const float *x, int length) {
  int first = get_group_id(0) * length;
  for (int i = first; i < first + length; ++i) y[i] = x[i] / (1 + exp(-x[i]));
}
