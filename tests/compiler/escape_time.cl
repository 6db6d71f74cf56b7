// A divergent loop, a gather, a private array and a barrier.
kernel void escape_time(global int *steps, global const float *seed, global const int *order) {
  float history[16], z = seed[order[get_global_id(0)]];
  int n = 0;
  for (; n < 16 && z < 4.0f; ++n) history[n] = z = z * z + 0.25f;
  barrier(CLK_GLOBAL_MEM_FENCE);
  steps[get_global_id(0)] = n ? history[n / 2] : -1;
}
