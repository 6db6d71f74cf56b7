// Normalises each row, with two reductions in one group.
//@ global 262144
//@ local 128
//@ out float 1572864
//@ in float 1572864 -1 1
//@ in float 768 0 1
//@ scratch float 128
//@ value int 768
//@ tolerance 1e-4
float total(float v, local float *part) {
  int l = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  part[l] = v;
  for (int s = get_local_size(0) / 2; s; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < s) part[l] += part[l + s];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return part[0];
}
kernel void run(global float *y, global const float *x, global const float *gain, local float *part, int n) {
  x += get_group_id(0) * n, y += get_group_id(0) * n;
  float sum = 0, squares = 0;
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) sum += x[i];
  float mean = total(sum, part) / n;
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) squares += pown(x[i] - mean, 2);
  float scale = rsqrt(total(squares, part) / n + 1e-5f);
  for (int i = get_local_id(0); i < n; i += get_local_size(0)) y[i] = (x[i] - mean) * scale * gain[i];
}
