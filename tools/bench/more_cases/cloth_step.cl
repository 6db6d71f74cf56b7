// Moves a sheet of cloth by one Verlet step: stretch, shear and bend springs, and a ball to avoid.
//@ global 384 384
//@ local 16 8
//@ out float 384*384*4
//@ in float 384*384*4 -1 1
//@ in float 384*384*4 -1 1
//@ value float 0.05
//@ value float 400
//@ value float 0.004
//@ value float 0.6
//@ tolerance 1e-4
#define SPRINGS 12
#define DAMPING 0.98f

__constant int2 links[SPRINGS] = {(int2)(1, 0), (int2)(-1, 0), (int2)(0, 1),  (int2)(0, -1),
                                  (int2)(1, 1), (int2)(-1, 1), (int2)(1, -1), (int2)(-1, -1),
                                  (int2)(2, 0), (int2)(-2, 0), (int2)(0, 2),  (int2)(0, -2)};

__kernel void run(__global float4 *next, __global const float4 *current,
                  __global const float4 *previous, float spacing, float stiffness, float dt,
                  float ball_radius) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int columns = get_global_size(0), rows = get_global_size(1), id = y * columns + x;
  if (y == 0 && x % 32 == 0) { // a curtain ring
    next[id] = current[id];
    return;
  }
  const float3 p = current[id].xyz;
  float3 force = (float3)(0.0f, -9.81f, 0.0f);
  for (int s = 0; s < SPRINGS; s++) {
    const int nx = x + links[s].x, ny = y + links[s].y;
    if (nx < 0 || nx >= columns || ny < 0 || ny >= rows) continue;
    const float3 d = current[ny * columns + nx].xyz - p;
    const float now = length(d), rest = spacing * length(convert_float2(links[s]));
    if (now > 1e-6f) force += (s < 8 ? stiffness : 0.25f * stiffness) * (now - rest) / now * d;
  }
  float3 moved = p + DAMPING * (p - previous[id].xyz) + force * dt * dt;
  if (length(moved) < ball_radius) moved = ball_radius * normalize(moved);
  moved.y = fmax(moved.y, -2.0f);
  next[id] = (float4)(moved, 1.0f);
}
