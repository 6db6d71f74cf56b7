// Modular exponentiation with 64-bit products.
//@ global 65536
//@ local 64
//@ out uint 65536
//@ in uint 65536 2 1000000000
//@ value uint 2013265921
//@ tolerance 0
kernel void run(global uint *result, global const uint *bases, uint modulus) {
  size_t i = get_global_id(0);
  ulong base = bases[i], power = 1;
  for (uint e = modulus - 2; e; e >>= 1, base = base * base % modulus)
    if (e & 1) power = power * base % modulus;
  result[i] = power;
}
