// Multiplies two decimal columns through 128 bits, rounds half to even and flags overflow.
//@ global 500224
//@ local 256
//@ out long 500000
//@ out uchar 500000
//@ inout uint 1
//@ in long 500000 -1000000000000 9000000000000
//@ in long 500000 1 200000000
//@ in uchar 500000 0 40
//@ value ulong 500000
//@ value uint 1000000
//@ value ulong 999999999999999
//@ tolerance 0
typedef struct {
  ulong low, high;
} Wide;

// Divides in place, 32 bits at a time, and returns the remainder.
uint divide(Wide *n, uint divisor) {
  uint limbs[4] = {(uint)n->low, (uint)(n->low >> 32), (uint)n->high, (uint)(n->high >> 32)};
  ulong rest = 0;
  for (int i = 3; i >= 0; i--) {
    const ulong part = rest << 32 | limbs[i];
    limbs[i] = (uint)(part / divisor);
    rest = part % divisor;
  }
  n->low = upsample(limbs[1], limbs[0]);
  n->high = upsample(limbs[3], limbs[2]);
  return (uint)rest;
}

__kernel void run(__global long *result, __global uchar *result_valid, __global uint *overflows,
                  __global const long *amounts, __global const long *rates,
                  __global const uchar *valid, ulong rows, uint rescale, ulong largest) {
  const size_t row = get_global_id(0);
  if (row >= rows) return;
  long value = 0;
  bool ok = valid[row] != 0;
  if (ok) {
    const long a = amounts[row], b = rates[row];
    Wide product = {abs(a) * abs(b), mul_hi(abs(a), abs(b))};
    const ulong twice = 2 * (ulong)divide(&product, rescale);
    if (twice > rescale || (twice == rescale && (product.low & 1)))
      if (++product.low == 0) product.high++;
    if (product.high != 0 || product.low > largest) {
      atomic_inc(overflows);
      ok = false;
    } else {
      value = (a < 0) != (b < 0) ? -(long)product.low : (long)product.low;
    }
  }
  result[row] = value;
  result_valid[row] = ok;
}
