// The number-theoretic transform of a lattice key exchange, on 16-bit coefficients modulo 3329.
//@ global 2048*128
//@ local 128
//@ inout short 2048*256 -1664 1665
//@ in short 128 -1664 1665
//@ tolerance 0
#define Q 3329
#define Q_INVERSE (-3327)

short multiply(short a, short b) {
  int product = (int)a * b;
  short t = (short)((short)product * Q_INVERSE);
  return (short)((product - (int)t * Q) >> 16);
}

short barrett(short a) {
  const int v = ((1 << 26) + Q / 2) / Q;
  return (short)(a - ((v * a + (1 << 25)) >> 26) * Q);
}

__kernel void run(__global short *polynomials, __constant short *zetas) {
  __local short r[256];
  const uint tid = get_local_id(0);
  __global short *poly = polynomials + 256 * get_group_id(0);
  r[tid] = poly[tid];
  r[tid + 128] = poly[tid + 128];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint len = 128, blocks = 1; len >= 2; len >>= 1, blocks <<= 1) {
    const uint block = tid / len, j = 2 * len * block + tid % len;
    const short t = multiply(zetas[blocks + block], r[j + len]);
    r[j + len] = r[j] - t;
    r[j] = r[j] + t;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  poly[tid] = barrett(r[tid]);
  poly[tid + 128] = barrett(r[tid + 128]);
}
