// Counts the triangles on each edge of a graph by intersecting the sorted lists of its two ends.
//@ global 32768
//@ local 128
//@ out uint 32768
//@ inout uint 1
//@ sorted uint 32768 0 1048576
//@ value int 32768
//@ value uint 10
//@ tolerance 0
int lower_bound(__global const uint *keys, int count, uint key) {
  int low = 0, high = count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (keys[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// An edge is one word, with its source above the low `bits` bits and its target in them.
__kernel void run(__global uint *support, __global uint *total, __global const uint *edges,
                  int count, uint bits) {
  __local uint group_total;
  if (get_local_id(0) == 0) group_total = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int e = get_global_id(0);
  if (e < count) {
    const uint mask = (1u << bits) - 1, u = edges[e] >> bits, v = edges[e] & mask;
    int i = lower_bound(edges, count, u << bits), j = lower_bound(edges, count, v << bits);
    uint found = 0;
    while (i < count && j < count) {
      const uint a = edges[i], b = edges[j];
      if (a >> bits != u || b >> bits != v) break;
      found += (a & mask) == (b & mask);
      i += (a & mask) <= (b & mask);
      j += (a & mask) >= (b & mask);
    }
    support[e] = found;
    if (found) atomic_add(&group_total, found);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(total, group_total);
}
