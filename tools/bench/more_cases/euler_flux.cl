// Sums the Rusanov fluxes of the Euler equations over the faces of an unstructured mesh's cells.
//@ global 120000
//@ local 192
//@ out float 599855
//@ in float 119971 0.9 1.3
//@ in float 359913 -0.5 0.5
//@ in float 119971 2.2 3
//@ in int 479884 -6000 119970
//@ in float 1439652 -1 1
//@ value int 119971
#define GAMMA 1.4f
typedef struct {
  float density, energy, pressure, sound;
  float3 momentum, velocity;
} Gas;

Gas load_gas(global const float *density, global const float *momentum,
             global const float *energy, int i, int cells) {
  Gas g;
  g.density = density[i];
  g.energy = energy[i];
  g.momentum = (float3)(momentum[i], momentum[i + cells], momentum[i + 2 * cells]);
  g.velocity = g.momentum / g.density;
  g.pressure = (GAMMA - 1) * (g.energy - 0.5f * dot(g.momentum, g.velocity));
  g.sound = sqrt(GAMMA * g.pressure / g.density);
  return g;
}

kernel void run(global float *residual, global const float *density, global const float *momentum,
                global const float *energy, global const int *neighbours,
                global const float *normals, int cells) {
  int i = get_global_id(0);
  if (i >= cells) return;
  Gas l = load_gas(density, momentum, energy, i, cells);
  float mass = 0, heat = 0;
  float3 push = 0;
  for (int face = 0; face < 4; face++) {
    int other = neighbours[face * cells + i];
    float3 n = vload3(face * cells + i, normals);
    if (other < 0) {  // A wall.
      push += l.pressure * n;
      continue;
    }
    Gas r = load_gas(density, momentum, energy, other, cells);
    float ul = dot(l.velocity, n), ur = dot(r.velocity, n), area = length(n);
    float speed = fmax(fabs(ul) + l.sound * area, fabs(ur) + r.sound * area);
    mass += 0.5f * (l.density * ul + r.density * ur - speed * (r.density - l.density));
    push += 0.5f * (l.momentum * ul + r.momentum * ur + (l.pressure + r.pressure) * n -
                    speed * (r.momentum - l.momentum));
    heat += 0.5f * ((l.energy + l.pressure) * ul + (r.energy + r.pressure) * ur -
                    speed * (r.energy - l.energy));
  }
  residual[i] = mass;
  residual[i + cells] = push.x;
  residual[i + 2 * cells] = push.y;
  residual[i + 3 * cells] = push.z;
  residual[i + 4 * cells] = heat;
}
