// Sums each fluid particle's density over the 27 cells around it, then works out its pressure.
//@ global 16*16*16*12
//@ local 64
//@ out float 16*16*16*12*2
//@ in float 16*16*16*12*4 0 1
//@ in uint 16*16*16 4 13
//@ value int 16
//@ value int 12
//@ value float 0.02
//@ value float 0.001
//@ value float 1000
//@ tolerance 1e-4
#define STIFFNESS 50.0f

// A cell has `capacity` slots, and positions are relative to its corner, in units of its side.
__kernel void run(__global float2 *density_pressure, __global const float4 *positions,
                  __global const uint *occupancy, int side, int capacity, float h, float mass,
                  float rest_density) {
  const int id = get_global_id(0), cell = id / capacity;
  if (id % capacity >= occupancy[cell]) return;
  const int3 home = (int3)(cell % side, cell / side % side, cell / (side * side));
  const float3 p = positions[id].xyz;
  const float h2 = h * h, poly6 = 315.0f / (64.0f * M_PI_F * pown(h, 9));
  float sum = 0.0f;
  for (int dz = -1; dz <= 1; dz++)
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++) {
        const int3 c = home + (int3)(dx, dy, dz);
        if (any(c < 0) || any(c >= side)) continue;
        const int other = (c.z * side + c.y) * side + c.x;
        const int first = other * capacity, last = first + occupancy[other];
        for (int j = first; j < last; j++) {
          const float3 d = (positions[j].xyz + (float3)(dx, dy, dz) - p) * h;
          const float q = h2 - dot(d, d);
          if (q > 0.0f) sum += q * q * q;
        }
      }
  const float density = mass * poly6 * sum;
  const float pressure = STIFFNESS * (pown(density / rest_density, 7) - 1.0f);
  density_pressure[id] = (float2)(density, fmax(pressure, 0.0f));
}
