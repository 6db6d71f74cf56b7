// Sequence alignment, one anti-diagonal of a tile at a time.
//@ global 32768
//@ local 16
//@ out int 524288
//@ in int 524288 0 9
//@ value int 3
//@ tolerance 0
kernel void run(global int *scores, global const int *match, int gap) {
  local int s[17][17], m[16][16];
  int t = get_local_id(0), base = get_group_id(0) * 256;
  for (int y = 0; y < 16; ++y) m[y][t] = match[base + y * 16 + t] - 4;
  s[t + 1][0] = s[0][t + 1] = -gap * (t + 1);
  if (t == 0) s[0][0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int d = 0; d < 31; ++d) {
    int x = t + 1, y = d - t + 1;
    if (y >= 1 && y <= 16) s[y][x] = max(s[y - 1][x - 1] + m[y - 1][x - 1], max(s[y][x - 1], s[y - 1][x]) - gap);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int y = 0; y < 16; ++y) scores[base + y * 16 + t] = s[y + 1][t + 1];
}
