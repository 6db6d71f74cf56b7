// Applies rotary position embeddings to a transformer's queries, a tensor with strides in bytes.
//@ global 32 32 128
//@ local 32 1 1
//@ out float 524288
//@ in float 524288 -2 2
//@ sorted int 128 0 512
//@ value int 128
//@ value int 96
//@ value ulong 512
//@ value ulong 16384
//@ value float 10000
//@ tolerance 1e-4
kernel void run(global char *dst, global const char *src, global const int *positions,
                int head_size, int rotated, ulong head_stride, ulong token_stride, float base) {
  const int head = get_group_id(1), token = get_group_id(2);
  const ulong offset = token * token_stride + head * head_stride;
  global const float *x = (global const float *)(src + offset);
  global float *y = (global float *)(dst + offset);
  const float position = (float)positions[token];
  for (int i = 2 * get_local_id(0); i < head_size; i += 2 * get_local_size(0)) {
    if (i < rotated) {
      const float theta = position * pow(base, -(float)i / rotated);
      const float c = cos(theta), s = sin(theta);
      const float x0 = x[i / 2], x1 = x[i / 2 + rotated / 2];
      y[i / 2] = x0 * c - x1 * s;
      y[i / 2 + rotated / 2] = x0 * s + x1 * c;
    } else {
      y[i] = x[i];
      y[i + 1] = x[i + 1];
    }
  }
}
