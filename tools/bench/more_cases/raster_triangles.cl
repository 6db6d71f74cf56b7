// Rasterises small fixed-point triangles into a visibility buffer, keeping the nearest by atomics.
//@ global 40000
//@ out uint 480000
//@ in int 80000 0 12799
//@ in short 240000 -130 130
//@ in ushort 120000 1 16000
//@ value int 800
//@ value int 600
//@ tolerance 0
int edge(int2 a, int2 b, int2 p) { return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x); }

kernel void run(global uint *visible, global const int2 *centres, global const short2 *corners,
                global const ushort *nearness, int width, int height) {
  uint id = get_global_id(0);
  int2 a = centres[id] + convert_int2(corners[3 * id]);
  int2 b = centres[id] + convert_int2(corners[3 * id + 1]);
  int2 c = centres[id] + convert_int2(corners[3 * id + 2]);
  int area = edge(a, b, c);
  if (area <= 0) return;
  int2 low = max(min(min(a, b), c) >> 4, 0);
  int2 high = min(max(max(a, b), c) >> 4, (int2)(width - 1, height - 1));
  int3 z = convert_int3(vload3(id, nearness));
  for (int y = low.y; y <= high.y; y++) {
    for (int x = low.x; x <= high.x; x++) {
      int2 p = (int2)(x, y) * 16 + 8;
      int3 w = (int3)(edge(b, c, p), edge(c, a, p), edge(a, b, p));
      if (any(w < 0)) continue;
      uint depth = (w.x * z.x + w.y * z.y + w.z * z.z) / area;
      atomic_max(&visible[y * width + x], depth << 16 | id);
    }
  }
}
