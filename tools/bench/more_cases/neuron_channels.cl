// Advances Hodgkin-Huxley neurons by a few steps and marks those that fire in a bit mask.
//@ global 30016
//@ local 64
//@ inout float 30000 -75 -45
//@ inout float 30000*3 0.05 0.6
//@ inout ushort 30000
//@ in float 30000 0 15
//@ value uint 30000
//@ value int 6
//@ value float 0.025
//@ tolerance 1e-3
#define G_NA 120.0f
#define G_K 36.0f
#define G_LEAK 0.3f
#define E_NA 50.0f
#define E_K (-77.0f)
#define E_LEAK (-54.4f)
#define THRESHOLD (-20.0f)

static inline float exprelr(float x) { return fabs(x) < 1e-6f ? 1.0f : x / expm1(x); }

static inline void relax(float *gate, float alpha, float beta, float dt) {
  const float steady = alpha / (alpha + beta);
  *gate = steady + (*gate - steady) * exp(-dt * (alpha + beta));
}

__kernel void run(__global float *voltage, __global float *gates, __global ushort *spikes,
                  __global const float *current, uint count, int steps, float dt) {
  const uint id = get_global_id(0);
  if (id < count) {
    float v = voltage[id], m = gates[id], h = gates[count + id], n = gates[2 * count + id];
    for (int s = 0; s < steps; s++) {
      relax(&m, exprelr(-(v + 40.0f) / 10.0f), 4.0f * exp(-(v + 65.0f) / 18.0f), dt);
      relax(&h, 0.07f * exp(-(v + 65.0f) / 20.0f), 1.0f / (1.0f + exp(-(v + 35.0f) / 10.0f)), dt);
      relax(&n, 0.1f * exprelr(-(v + 55.0f) / 10.0f), 0.125f * exp(-(v + 65.0f) / 80.0f), dt);
      const float sodium = G_NA * m * m * m * h, potassium = G_K * n * n * n * n;
      const float drive = current[id] + sodium * E_NA + potassium * E_K + G_LEAK * E_LEAK;
      const float next = (v + dt * drive) / (1.0f + dt * (sodium + potassium + G_LEAK));
      if (v < THRESHOLD && next >= THRESHOLD) spikes[id] |= 1 << s;
      v = next;
    }
    voltage[id] = v;
    gates[id] = m;
    gates[count + id] = h;
    gates[2 * count + id] = n;
  }
}
