// Follows photons through layers of tissue and tallies the absorbed weight by depth and radius.
//@ global 2048
//@ local 64
//@ inout uint 4096
//@ in float 16 0.3 0.9
//@ in uint 4096 1 4000000000
//@ value int 4
//@ value int 4
//@ value float 0.5
//@ tolerance 1e-2
#define BINS 64

typedef struct {
  float absorb, scatter, anisotropy, unused;
} Layer;

// Returns a number strictly between 0 and 1.
float uniform(uint2 *state) {
  uint t = state->x ^ (state->x << 10);
  state->x = state->y;
  state->y = state->y ^ (state->y >> 10) ^ t ^ (t >> 13);
  return ((state->y >> 9) + 0.5f) * (1.0f / 8388608.0f);
}

float3 spin(float3 d, float g, uint2 *state) {
  float t = (1 - g * g) / (1 - g + 2 * g * uniform(state));
  float ct = clamp((1 + g * g - t * t) / (2 * g), -1.0f, 1.0f), st = sqrt(fmax(1 - ct * ct, 0.0f));
  float cp, sp = sincos(2 * M_PI_F * uniform(state), &cp);
  if (fabs(d.z) > 0.9999f) return (float3)(st * cp, st * sp, d.z > 0 ? ct : -ct);
  float r = sqrt(1 - d.z * d.z);
  return normalize((float3)(st * (d.x * d.z * cp - d.y * sp) / r + d.x * ct,
                            st * (d.y * d.z * cp + d.x * sp) / r + d.y * ct,
                            -st * cp * r + d.z * ct));
}

kernel void run(global uint *tally, constant Layer *layers, global const uint2 *seeds,
                int layer_count, int photons, float thickness) {
  const float depth = layer_count * thickness;
  for (int n = 0; n < photons; n++) {
    uint2 state = seeds[get_global_id(0)];
    state.x += 0x9E3779B9u * n;
    float3 p = 0, d = (float3)(0, 0, 1);
    float weight = 1;
    while (weight > 0) {
      Layer layer = layers[min((int)(p.z / thickness), layer_count - 1)];
      float total = layer.absorb + 10 * layer.scatter;
      p += d * (-log(uniform(&state)) / total);
      if (p.z < 0 || p.z >= depth) break;
      float lost = weight * layer.absorb / total;
      int iz = min((int)(p.z / depth * BINS), BINS - 1);
      int ir = min((int)(length(p.xy) / depth * BINS), BINS - 1);
      atomic_add(&tally[iz * BINS + ir], (uint)(lost * 65536.0f));
      weight -= lost;
      d = spin(d, layer.anisotropy, &state);
      if (weight < 0.01f) weight = uniform(&state) < 0.1f ? weight * 10 : 0;
    }
  }
}
