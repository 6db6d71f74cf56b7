// Streaming with float4, in cache.
//@ global 131072
//@ local 256
//@ out float 524288
//@ in float 524288 -1 1
//@ in float 524288 -1 1
//@ value float 2
kernel void run(global float4 *z, global const float4 *x, global const float4 *y, float a) {
  size_t i = get_global_id(0);
  z[i] = a * x[i] + y[i];
}
