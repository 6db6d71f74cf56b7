// Particles add their charge to a grid, by compare and exchange.
//@ global 131072
//@ local 128
//@ inout float 65536 0 0.001
//@ in float 262144 0 254
//@ tolerance 1e-4
void add(volatile global float *to, float amount) {
  for (uint old = as_uint(*to), seen; (seen = atomic_cmpxchg((volatile global uint *)to, old, as_uint(as_float(old) + amount))) != old;) old = seen;
}
kernel void run(global float *grid, global const float2 *places) {
  float2 corner, f = fract(places[get_global_id(0)], &corner);
  global float *cell = grid + (int)corner.y * 256 + (int)corner.x;
  add(cell, (1 - f.x) * (1 - f.y)), add(cell + 1, f.x * (1 - f.y));
  add(cell + 256, (1 - f.x) * f.y), add(cell + 257, f.x * f.y);
}
