// Pricing an option in each group, by walking back through a tree in local memory.
//@ global 130560
//@ local 255
//@ out float 512
//@ in float 512 20 40
//@ scratch float 256
kernel void run(global float *prices, global const float *spots, local float *value) {
  int l = get_local_id(0), steps = get_local_size(0) - 1;
  value[l] = fmax(spots[get_group_id(0)] * exp(0.02f * (2 * l - steps)) - 30, 0.0f);
  for (int step = steps; step > 0; --step) {
    barrier(CLK_LOCAL_MEM_FENCE);
    float blended = l < step ? 0.501f * value[l + 1] + 0.498f * value[l] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < step) value[l] = blended;
  }
  if (l == 0) prices[get_group_id(0)] = value[0];
}
