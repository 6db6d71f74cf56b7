// Runs interleaved audio through a cascade of biquad filters, eight channels to a CPU work-item.
//@ global 16
//@ local 1
//@ out float 1228800
//@ in short 1228800 -30000 30000
//@ in float 30 -0.45 0.45
//@ value int 9600
//@ value int 128
//@ value int 6
//@ tolerance 1e-4
#define MAX_SECTIONS 8
typedef struct {
  float b0, b1, b2, a1, a2;
} Section;

__attribute__((vec_type_hint(float8)))
kernel void run(global float *out, global const short *pcm, constant Section *sections, int frames,
                int channels, int section_count) {
  const size_t strip = get_global_id(0);
  float8 z1[MAX_SECTIONS], z2[MAX_SECTIONS];
  for (int s = 0; s < section_count; s++) z1[s] = z2[s] = 0.0f;
  for (int t = 0; t < frames; t++) {
    float8 x = convert_float8(vload8(strip, pcm + t * channels)) * (1.0f / 32768);
    for (int s = 0; s < section_count; s++) {
      const Section c = sections[s];
      float8 y = c.b0 * x + z1[s];
      z1[s] = c.b1 * x - c.a1 * y + z2[s];
      z2[s] = c.b2 * x - c.a2 * y;
      x = y;
    }
    vstore8(x, strip, out + t * channels);
  }
}
