// One work-item in each group, found by the group's id.
//@ global 262144
//@ local 1
//@ out float 262144
//@ in float 262144 0 1
kernel void run(global float *y, global const float *x) {
  int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  float v = x[i];
  for (int k = 0; k < 24; ++k) v = 0.5f * (v + x[i] / (v + 1e-3f));
  y[i] = v;
}
