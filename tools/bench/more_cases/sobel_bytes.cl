// Edge strength of a grey image: byte loads and short arithmetic.
//@ global 1920 1080
//@ local 16 8
//@ out uchar 2073600
//@ in uchar 2073600 0 256
//@ value int 1920
//@ value int 1080
//@ tolerance 0
kernel void run(global uchar *edges, global const uchar *grey, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return;
  global const uchar *p = grey + y * width + x;
  short gx = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
  short gy = p[width - 1] + 2 * p[width] + p[width + 1] - p[-1 - width] - 2 * p[-width] - p[1 - width];
  edges[y * width + x] = min(abs(gx) + abs(gy), 255);
}
