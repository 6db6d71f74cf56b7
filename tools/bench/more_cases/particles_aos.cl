// One Euler step on an array of structs, updated in place.
//@ global 262144
//@ local 128
//@ inout float 1835008 0.1 1
//@ value float 0.01
typedef struct { float x, y, z, vx, vy, vz, mass; } Particle;
kernel void run(global Particle *particles, float dt) {
  global Particle *p = particles + get_global_id(0);
  float drag = 1.0f - dt / p->mass;
  p->vx *= drag, p->vy = p->vy * drag - 9.81f * dt, p->vz *= drag;
  p->x += p->vx * dt, p->y += p->vy * dt, p->z += p->vz * dt;
}
