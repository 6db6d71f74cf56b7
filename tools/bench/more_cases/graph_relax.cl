// One round of shortest paths over edges kept as structs.
//@ global 524288
//@ local 256
//@ inout int 65536 1000 2000
//@ in int 1572864 0 65536
//@ in int 65536 0 1000
//@ tolerance 0
typedef struct { int from, to, weight; } Edge;
kernel void run(global int *next, global const Edge *edges, global const int *distance) {
  Edge edge = edges[get_global_id(0)];
  int through = distance[edge.from] + edge.weight / 8;
  if (through < 1000) atomic_min(&next[edge.to], through);
}
