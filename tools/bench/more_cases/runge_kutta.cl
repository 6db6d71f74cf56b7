// Lorenz's equations for many starting points, with a struct for the state.
//@ global 8192
//@ local 64
//@ out float 8192
//@ in float 8192 1 2
//@ tolerance 1e-3
typedef struct { float x, y, z; } State;
State slope(State s) { return (State){10 * (s.y - s.x), s.x * (14 - s.z) - s.y, s.x * s.y - 2.5f * s.z}; }
State along(State s, State d, float h) { return (State){s.x + h * d.x, s.y + h * d.y, s.z + h * d.z}; }
kernel void run(global float *height, global const float *start) {
  State s = {start[get_global_id(0)], 1, 1};
  for (int step = 0; step < 500; ++step) {
    State a = slope(s), b = slope(along(s, a, 0.002f)), c = slope(along(s, b, 0.002f)), d = slope(along(s, c, 0.004f));
    s = along(along(along(along(s, a, 0.004f / 6), b, 0.004f / 3), c, 0.004f / 3), d, 0.004f / 6);
  }
  height[get_global_id(0)] = s.z;
}
