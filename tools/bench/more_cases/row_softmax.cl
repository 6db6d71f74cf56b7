// One group for each row: strided loops and two tree reductions.
//@ global 131072
//@ local 128
//@ out float 1024000
//@ in float 1024000 -4 4
//@ value int 1000
float reduce(local float *part, float value, bool largest) {
  int l = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  part[l] = value;
  for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < s) part[l] = largest ? fmax(part[l], part[l + s]) : part[l] + part[l + s];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return part[0];
}
kernel void run(global float *y, global const float *x, int n) {
  local float part[128];
  int l = get_local_id(0), size = get_local_size(0);
  x += get_group_id(0) * n, y += get_group_id(0) * n;
  float top = -INFINITY, sum = 0;
  for (int i = l; i < n; i += size) top = fmax(top, x[i]);
  top = reduce(part, top, true);
  for (int i = l; i < n; i += size) sum += exp(x[i] - top);
  sum = reduce(part, sum, false);
  for (int i = l; i < n; i += size) y[i] = exp(x[i] - top) / sum;
}
