// A bottom-up step of breadth-first search: each unvisited vertex seeks a parent in the frontier.
//@ global 262144
//@ local 256
//@ inout int 262144 -6 4
//@ out int 262144
//@ inout uint 262144/32
//@ inout uint 1
//@ sorted uint 262144+1 0 3000000
//@ in uint 3000000 0 262144
//@ in uchar 262144 0 12
//@ value uint 262144
//@ value uchar 3
//@ tolerance 0
// A negative depth marks an unvisited vertex. `levels` is a copy that this step does not change.
__kernel void run(__global int *depths, __global int *parents, __global uint *next_frontier,
                  __global uint *awakened, __global const uint *offsets,
                  __global const uint *neighbours, __global const uchar *levels, uint vertices,
                  uchar level) {
  __local uint found;
  const uint v = get_global_id(0);
  if (get_local_id(0) == 0) found = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (v < vertices && depths[v] < 0) {
    for (uint e = offsets[v]; e < offsets[v + 1]; e++) {
      const uint u = neighbours[e];
      if (levels[u] == level) {
        parents[v] = u;
        depths[v] = level + 1;
        atomic_or(&next_frontier[v / 32], 1u << (v % 32));
        atomic_inc(&found);
        break;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && found > 0) atomic_add(awakened, found);
}
