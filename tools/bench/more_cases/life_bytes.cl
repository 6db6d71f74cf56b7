// Conway's game of life on bytes, wrapping at the edges.
//@ global 2048 1024
//@ local 16 8
//@ out uchar 2097152
//@ in uchar 2097152 0 2
//@ tolerance 0
kernel void run(global uchar *next, global const uchar *now) {
  int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
  int count = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      if (dx || dy) count += now[(y + dy + h) % h * w + (x + dx + w) % w];
  next[y * w + x] = count == 3 || (count == 2 && now[y * w + x]);
}
