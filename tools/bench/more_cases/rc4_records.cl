// Decrypts the records of an old archive, each with RC4 under a key of its own.
//@ global 8192
//@ local 64
//@ out uchar 8192*128
//@ in uchar 8192*128 0 256
//@ in uchar 8192*16 0 256
//@ in uint 8192 24 129
//@ value uint 128
//@ value uint 16
//@ tolerance 0
typedef struct {
  uchar s[256];
  uchar i, j;
} Rc4;

void rc4_swap(Rc4 *c, uchar a, uchar b) {
  const uchar t = c->s[a];
  c->s[a] = c->s[b];
  c->s[b] = t;
}

void rc4_init(Rc4 *c, __global const uchar *key, uint key_length) {
  for (uint i = 0; i < 256; i++) c->s[i] = i;
  uchar j = 0;
  for (uint i = 0, k = 0; i < 256; i++) {
    j += c->s[i] + key[k];
    rc4_swap(c, i, j);
    if (++k == key_length) k = 0;
  }
  c->i = c->j = 0;
}

uchar rc4_next(Rc4 *c) {
  c->j += c->s[++c->i];
  rc4_swap(c, c->i, c->j);
  return c->s[(c->s[c->i] + c->s[c->j]) & 255];
}

__kernel void run(__global uchar *plain, __global const uchar *cipher, __global const uchar *keys,
                  __global const uint *lengths, uint stride, uint key_length) {
  const uint record = get_global_id(0);
  Rc4 context;
  rc4_init(&context, keys + record * key_length, key_length);
  for (uint n = 0; n < lengths[record]; n++)
    plain[record * stride + n] = cipher[record * stride + n] ^ rc4_next(&context);
}
