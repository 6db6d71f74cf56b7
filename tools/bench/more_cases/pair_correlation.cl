// Counts the pairs of particles in a periodic box by distance, for a radial distribution function.
//@ global 2560
//@ local 128
//@ out uint 2000
//@ in float 10000 0 30
//@ scratch float 512
//@ scratch uint 100
//@ value int 2500
//@ value int 100
//@ value float 30
//@ value float 12
//@ tolerance 1e-3
kernel void run(global uint *counts, global const float4 *points, local float4 *tile,
                local uint *bins, int n, int bin_count, float box, float cutoff) {
  int i = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
  for (int b = lid; b < bin_count; b += size) bins[b] = 0;
  float3 p = i < n ? points[i].xyz : (float3)(0);
  float per_box = 1 / box, per_bin = bin_count / cutoff;
  for (int start = get_group_id(0) * size; start < n; start += size) {
    if (start + lid < n) tile[lid] = points[start + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < min(size, n - start); j++) {
      float3 d = tile[j].xyz - p;
      d -= box * rint(d * per_box);
      float r2 = dot(d, d);
      if (start + j > i && r2 < cutoff * cutoff)
        atomic_inc(&bins[min((int)(sqrt(r2) * per_bin), bin_count - 1)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int b = lid; b < bin_count; b += size) counts[get_group_id(0) * bin_count + b] = bins[b];
}
