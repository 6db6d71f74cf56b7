// Several time steps of heat flow in a tile whose valid part shrinks.
//@ global 688 688
//@ local 16 16
//@ out float 262144
//@ in float 262144 300 340
//@ value int 512
//@ value int 2
kernel void run(global float *next, global const float *now, int n, int steps) {
  local float a[16][16], b[16][16];
  int tx = get_local_id(0), ty = get_local_id(1), inner = 16 - 2 * steps;
  int x = get_group_id(0) * inner - steps + tx, y = get_group_id(1) * inner - steps + ty;
  a[ty][tx] = now[clamp(y, 0, n - 1) * n + clamp(x, 0, n - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);
  bool valid = false;
  for (int i = 1; i <= steps; ++i) {
    valid = tx >= i && tx < 16 - i && ty >= i && ty < 16 - i;
    if (valid) b[ty][tx] = a[ty][tx] + 0.1f * (a[ty - 1][tx] + a[ty + 1][tx] + a[ty][tx - 1] + a[ty][tx + 1] - 4 * a[ty][tx]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == steps) break;
    if (valid) a[ty][tx] = b[ty][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (valid && x < n && y < n) next[y * n + x] = b[ty][tx];
}
