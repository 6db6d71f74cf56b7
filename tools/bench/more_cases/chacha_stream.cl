// Encrypts a buffer with ChaCha20, one 64-byte block for each work-item.
//@ global 65536
//@ local 128
//@ out uint 1048576
//@ in uint 1048576 0 4000000000
//@ in uint 8 0 4000000000
//@ value uint 918273
//@ value uint 65500
//@ tolerance 0
#define QUARTERS(a, b, c, d)              \
  a += b; d = rotate(d ^ a, (uint4)(16)); \
  c += d; b = rotate(b ^ c, (uint4)(12)); \
  a += b; d = rotate(d ^ a, (uint4)(8));  \
  c += d; b = rotate(b ^ c, (uint4)(7));

kernel void run(global uint4 *cipher, global const uint4 *plain, constant uint4 *key, uint nonce,
                uint blocks) {
  const uint block = get_global_id(0);
  if (block >= blocks) return;
  const uint4 sigma = (uint4)(0x61707865, 0x3320646e, 0x79622d32, 0x6b206574);
  const uint4 counter = (uint4)(block, 0, nonce, 0);
  uint4 a = sigma, b = key[0], c = key[1], d = counter;
  for (int round = 0; round < 20; round += 2) {
    QUARTERS(a, b, c, d)
    b = b.yzwx; c = c.zwxy; d = d.wxyz;
    QUARTERS(a, b, c, d)
    b = b.wxyz; c = c.zwxy; d = d.yzwx;
  }
  cipher[4 * block + 0] = plain[4 * block + 0] ^ (a + sigma);
  cipher[4 * block + 1] = plain[4 * block + 1] ^ (b + key[0]);
  cipher[4 * block + 2] = plain[4 * block + 2] ^ (c + key[1]);
  cipher[4 * block + 3] = plain[4 * block + 3] ^ (d + counter);
}
