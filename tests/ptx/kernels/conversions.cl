// Conversions in every rounding mode, and the vector and half-precision loads and stores.

#define ONE(To, From, suffix) *(global To *)p++ = convert_##To##suffix(*(global From *)q++);
#define MODES(To, From, sat)                                                                       \
  ONE(To, From, sat##_rte) ONE(To, From, sat##_rtz) ONE(To, From, sat##_rtp) ONE(To, From, sat##_rtn)
#define FROM(T)                                                                                    \
  MODES(char, T, _sat) MODES(ushort, T, _sat) MODES(int, T, ) MODES(uint, T, _sat)                 \
  MODES(long, T, _sat) MODES(ulong, T, ) MODES(float, T, ) MODES(double, T, )

kernel void conversions(global long4 *p, global long4 *q) {
  FROM(uchar) FROM(short) FROM(int) FROM(long) FROM(ulong) FROM(float) FROM(double)
  MODES(uchar4, float4, _sat) MODES(float3, long3, )
}

kernel void halves(global half *h, local half *l, constant half *c, global float4 *f,
                   global double *d) {
  f[0] = vload_half4(1, h) + vloada_half4(2, l) + vload_half(3, c);
  vstore_half4(f[1], 4, h), vstore_half4_rtz(f[2], 5, l), vstorea_half3_rtp(f[3].xyz, 6, h);
  vstore_half(d[0], 40, h), vstore_half_rtn(d[1], 41, h);
}

kernel void vectors(global char *g, local short *l, constant float *c, global float *f, int i) {
  float own[16];
  vstore16(vload16(i, c), 0, own);
  vstore3(vload3(i, own), 1, f);
  vstore8(convert_short8(vload8(i, g)), i, l);
}
