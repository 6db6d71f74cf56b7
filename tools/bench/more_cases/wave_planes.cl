// A high-order wave stencil that marches through the planes, in groups of an odd shape.
//@ global 120 120
//@ local 15 6
//@ out float 2097152
//@ in float 2097152 -1 1
kernel void run(global float *next, global const float *now) {
  const float weight[5] = {-2.847f, 1.6f, -0.2f, 0.0254f, -0.0018f};
  for (int z = 4; z < 124; ++z) {
    int at = (z * 128 + get_global_id(1) + 4) * 128 + get_global_id(0) + 4;
    float sum = 3 * weight[0] * now[at];
    for (int k = 1; k < 5; ++k)
      sum += weight[k] * (now[at - k] + now[at + k] + now[at - 128 * k] + now[at + 128 * k] +
                          now[at - 16384 * k] + now[at + 16384 * k]);
    next[at] = 2 * now[at] + 0.1f * sum;
  }
}
