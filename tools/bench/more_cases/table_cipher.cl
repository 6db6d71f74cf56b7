// Substitution rounds: four table look-ups for each word.
//@ global 131072
//@ local 128
//@ out uint 524288
//@ in uint 524288 0 4294967295
//@ in uint 1024 0 4294967295
//@ tolerance 0
#define MIX(a, b, c, d) (t[a >> 24] ^ t[256 + (b >> 16 & 255)] ^ t[512 + (c >> 8 & 255)] ^ t[768 + (d & 255)])
kernel void run(global uint4 *cipher, global const uint4 *plain, constant uint *t) {
  uint4 s = plain[get_global_id(0)];
  for (uint round = 0; round < 10; ++round)
    s = (uint4)(MIX(s.x, s.y, s.z, s.w), MIX(s.y, s.z, s.w, s.x), MIX(s.z, s.w, s.x, s.y), MIX(s.w, s.x, s.y, s.z)) ^ round;
  cipher[get_global_id(0)] = s;
}
