// Updates one colour of a checkerboard Ising lattice by Metropolis steps, with Philox numbers.
//@ global 512 1024
//@ local 128 1
//@ inout char 524288 0 2
//@ in char 524288 0 2
//@ in uint 5 0 1500000000
//@ value int 512
//@ value int 1024
//@ value int 1
//@ value uint 20177
//@ tolerance 0
uint philox2x32(uint2 counter, uint key) {
  for (int r = 0; r < 10; r++) {
    uint hi = mul_hi(0xD256D193u, counter.x), lo = 0xD256D193u * counter.x;
    counter = (uint2)(hi ^ key ^ counter.y, lo);
    key += 0x9E3779B9u;
  }
  return counter.x;
}

// Spins are 0 or 1. The host gives the chance of a flip for each number of aligned neighbours.
__kernel void run(__global char *spins, __global const char *other, __constant uint *chance,
                  const int nx, const int ny, const int is_black, const uint seed) {
  const int i = get_global_id(0), j = get_global_id(1);
  const int up = j > 0 ? j - 1 : ny - 1, down = j + 1 < ny ? j + 1 : 0;
  const int left = i > 0 ? i - 1 : nx - 1, right = i + 1 < nx ? i + 1 : 0;
  int side;
  if (is_black)
    side = (j % 2) ? right : left;
  else
    side = (j % 2) ? left : right;
  int sum = other[up * nx + i] + other[j * nx + i] + other[down * nx + i] + other[j * nx + side];
  char s = spins[j * nx + i];
  int aligned = s ? sum : 4 - sum;
  if (aligned <= 2 || philox2x32((uint2)(j * nx + i, is_black), seed) < chance[aligned])
    spins[j * nx + i] = 1 - s;
}
