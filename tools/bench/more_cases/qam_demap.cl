// Equalises the subcarriers of OFDM symbols and turns each 64-QAM point into six soft bits.
//@ global 3328 140
//@ local 128 1
//@ out char 3276*140*6
//@ in short 4096*140*2 -9000 9000
//@ in float 3276*2 -1.2 1.2
//@ value int 3276
//@ value int 4096
//@ value float 0.05
//@ tolerance 1e-3
#define UNIT 0.15430335f // 1 / sqrt(42)

typedef float2 cfloat;

static inline cfloat times_conjugate(cfloat a, cfloat b) {
  return (cfloat)(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y);
}

__kernel void run(__global char2 *soft_bits, __global const short2 *spectrum,
                  __global const cfloat *channel, int carriers, int fft_size, float noise) {
  const int k = get_global_id(0), symbol = get_global_id(1);
  if (k >= carriers) return;
  const int bin = (k - carriers / 2 + fft_size) % fft_size;
  const cfloat received = convert_float2(spectrum[symbol * fft_size + bin]) / 8192.0f;
  const cfloat h = channel[k];
  const float power = h.x * h.x + h.y * h.y;
  const cfloat point = times_conjugate(received, h) / (power + noise);

  const float scale = 4.0f * UNIT * power / noise;
  const float2 outer = 4.0f * UNIT - fabs(point), inner = 2.0f * UNIT - fabs(outer);
  __global char2 *out = soft_bits + 3 * (symbol * carriers + k);
  out[0] = convert_char2_sat_rte(scale * point);
  out[1] = convert_char2_sat_rte(scale * outer);
  out[2] = convert_char2_sat_rte(scale * inner);
}
