// Keeps the values above a threshold, with one global counter.
//@ global 1048576
//@ local 256
//@ inout uint 1
//@ in float 1048576 0 1
//@ in float 1048576
//@ tolerance 0
kernel void run(global uint *count, global const float *x, global float *kept) {
  float v = x[get_global_id(0)];
  if (v > 0.7f) kept[atomic_inc(count)] = v;
}
