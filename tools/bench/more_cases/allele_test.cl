// Tests each genetic variant for a trend between cases and controls, from 2-bit genotypes.
//@ global 4096*64
//@ local 64
//@ out float 8192
//@ in uint 4096*500 0 4294967296
//@ in uint 500 0 4294967296
//@ scratch int 512
//@ value int 500
//@ tolerance 1e-4
#define EVEN 0x55555555u

// The codes are 0, 2 and 3 for none, one and two copies of the allele, and 1 for a missing call.
int4 count_calls(uint word, uint people) {
  const uint low = word & people, high = (word >> 1) & people;
  return convert_int4(popcount((uint4)(people & ~(low | high), high & ~low, high & low,
                                       low & ~high)));
}

kernel void run(global float2 *results, global const uint *genotypes, global const uint *is_case,
                local int8 *counts, int words) {
  const int variant = get_group_id(0), lid = get_local_id(0);
  int8 mine = 0;
  for (int w = lid; w < words; w += get_local_size(0)) {
    const uint word = genotypes[variant * words + w];
    mine.lo += count_calls(word, is_case[w] & EVEN);
    mine.hi += count_calls(word, ~is_case[w] & EVEN);
  }
  counts[lid] = mine;
  for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) counts[lid] += counts[lid + active];
  }
  if (lid == 0) {
    const float3 cases = convert_float3(counts[0].s012);
    const float3 both = cases + convert_float3(counts[0].s456);
    const float r = cases.x + cases.y + cases.z, n = both.x + both.y + both.z;
    const float dose = both.y + 2 * both.z;
    const float trend = cases.y + 2 * cases.z - r * dose / n;
    const float spread = r * (n - r) / (n * n) * (both.y + 4 * both.z - dose * dose / n);
    const float chi2 = spread > 0 ? trend * trend / spread : 0;
    results[variant] = (float2)(chi2, erfc(sqrt(chi2 / 2)));
  }
}
