// Turning points by quaternions, with the geometric functions.
//@ global 262144
//@ local 128
//@ out float 1048576
//@ in float 1048576 -1 1
//@ in float 1048576 0.1 1
kernel void run(global float3 *turned, global const float3 *points, global const float4 *turns) {
  size_t i = get_global_id(0);
  float4 q = normalize(turns[i]);
  float3 p = points[i], t = 2 * cross(q.xyz, p);
  ((global float4 *)turned)[i] = (float4)(p + q.w * t + cross(q.xyz, t), length(p));
}
