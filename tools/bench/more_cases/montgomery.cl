// Products of 256-bit numbers in 32-bit limbs, with carries.
//@ global 16384
//@ local 64
//@ inout uint 131072 0 4000000000
//@ in uint 8 0 4000000000
//@ value int 8
//@ tolerance 0
typedef struct { uint limb[8]; } Number;
Number times(Number a, Number b, constant uint *m) {
  uint t[10] = {0};
  for (int i = 0; i < 8; ++i) {
    ulong c = 0;
    for (int j = 0; j < 8; ++j) c += (ulong)a.limb[j] * b.limb[i] + t[j], t[j] = c, c >>= 32;
    c += t[8], t[8] = c, t[9] = c >> 32;
    uint q = t[0] * 0xEFFFFFFFu;
    c = ((ulong)q * m[0] + t[0]) >> 32;
    for (int j = 1; j < 8; ++j) c += (ulong)q * m[j] + t[j], t[j - 1] = c, c >>= 32;
    c += t[8], t[7] = c, t[8] = t[9] + (c >> 32);
  }
  for (int i = 0; i < 8; ++i) a.limb[i] = t[i];
  return a;
}
kernel void run(global Number *x, constant uint *modulus, int squarings) {
  Number v = x[get_global_id(0)];
  while (squarings--) v = times(v, v, modulus);
  x[get_global_id(0)] = v;
}
