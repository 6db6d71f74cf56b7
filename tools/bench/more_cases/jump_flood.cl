// One pass of jump flooding, in which each pixel takes the nearest seed that its neighbours know.
//@ global 800 608
//@ local 16 16
//@ out short 960000
//@ in short 960000 -200 800
//@ value int 800
//@ value int 600
//@ value int 16
//@ tolerance 0
kernel void run(global short2 *next, global const short2 *seeds, int width, int height, int jump) {
  const int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (p.x >= width || p.y >= height) return;
  short2 best = (short2)(-1);
  int best_distance = INT_MAX;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int2 q = p + jump * (int2)(dx, dy);
      if (q.x < 0 || q.x >= width || q.y < 0 || q.y >= height) continue;
      short2 seed = seeds[q.y * width + q.x];
      if (seed.x < 0) continue;  // No seed has reached that pixel yet.
      int2 d = convert_int2(seed) - p;
      int squared = d.x * d.x + d.y * d.y;
      if (squared < best_distance) {
        best_distance = squared;
        best = seed;
      }
    }
  }
  next[p.y * width + p.x] = best;
}
