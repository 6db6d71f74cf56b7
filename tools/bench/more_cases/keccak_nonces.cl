// Hashes a header with Keccak-256 for a range of nonces and keeps a word of each digest.
//@ global 16384
//@ local 64
//@ out uint 16384
//@ in ulong 9 0 4000000000
//@ value uint 7000000
//@ tolerance 0
constant ulong ROUND[24] = {
    0x0000000000000001UL, 0x0000000000008082UL, 0x800000000000808aUL, 0x8000000080008000UL,
    0x000000000000808bUL, 0x0000000080000001UL, 0x8000000080008081UL, 0x8000000000008009UL,
    0x000000000000008aUL, 0x0000000000000088UL, 0x0000000080008009UL, 0x000000008000000aUL,
    0x000000008000808bUL, 0x800000000000008bUL, 0x8000000000008089UL, 0x8000000000008003UL,
    0x8000000000008002UL, 0x8000000000000080UL, 0x000000000000800aUL, 0x800000008000000aUL,
    0x8000000080008081UL, 0x8000000000008080UL, 0x0000000080000001UL, 0x8000000080008008UL};
constant uint RHO[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                         25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

void permute(ulong *s) {
  for (int r = 0; r < 24; r++) {
    ulong parity[5], moved[25];
#pragma unroll
    for (int x = 0; x < 5; x++) parity[x] = s[x] ^ s[x + 5] ^ s[x + 10] ^ s[x + 15] ^ s[x + 20];
#pragma unroll
    for (int x = 0; x < 5; x++) {
      ulong d = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1UL);
#pragma unroll
      for (int y = 0; y < 5; y++)
        moved[y + 5 * ((2 * x + 3 * y) % 5)] = rotate(s[x + 5 * y] ^ d, (ulong)RHO[x + 5 * y]);
    }
#pragma unroll
    for (int y = 0; y < 25; y += 5) {
#pragma unroll
      for (int x = 0; x < 5; x++)
        s[y + x] = moved[y + x] ^ (~moved[y + (x + 1) % 5] & moved[y + (x + 2) % 5]);
    }
    s[0] ^= ROUND[r];
  }
}

kernel void run(global uint *digests, constant ulong *header, uint first_nonce) {
  ulong state[25] = {0};
  for (int i = 0; i < 9; i++) state[i] = header[i];
  state[9] = first_nonce + get_global_id(0);
  state[10] = 1;
  state[16] = 1UL << 63;
  permute(state);
  digests[get_global_id(0)] = (uint)(state[3] >> 32);
}
