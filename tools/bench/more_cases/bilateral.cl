// An edge-preserving blur of float4 pixels.
//@ global 256 256
//@ out float 262144
//@ in float 262144 0 1
//@ value int 2
//@ tolerance 1e-4
kernel void run(global float4 *dst, global const float4 *src, int radius) {
  int2 p = (int2)(get_global_id(0), get_global_id(1)), last = (int2)(get_global_size(0), get_global_size(1)) - 1;
  float4 centre = src[p.y * (last.x + 1) + p.x], sum = 0;
  float total = 0;
  for (int j = -radius; j <= radius; ++j)
    for (int i = -radius; i <= radius; ++i) {
      int2 q = clamp(p + (int2)(i, j), (int2)0, last);
      float4 c = src[q.y * (last.x + 1) + q.x];
      float w = exp(-0.1f * (i * i + j * j) - 4 * dot(c - centre, c - centre));
      sum += w * c, total += w;
    }
  dst[p.y * (last.x + 1) + p.x] = sum / total;
}
