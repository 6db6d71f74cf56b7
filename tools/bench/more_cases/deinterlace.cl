// Fills in the missing lines of a video field along edges, within limits set by nearby frames.
//@ global 1280 720
//@ out uchar 921600
//@ in uchar 921600 60 200
//@ in uchar 921600 60 200
//@ in uchar 921600 60 200
//@ value int 1280
//@ value int 720
//@ value int 0
//@ tolerance 0
int edge_cost(__global const uchar *above, __global const uchar *below, int slope) {
  return abs(above[slope - 1] - below[-slope - 1]) + abs(above[slope] - below[-slope]) +
         abs(above[slope + 1] - below[-slope + 1]);
}

__kernel void run(__global uchar *dst, __global const uchar *prev, __global const uchar *cur,
                  __global const uchar *next, int width, int height, int parity) {
  int x = get_global_id(0), y = get_global_id(1);
  int i = y * width + x;
  if (y % 2 == parity || y < 1 || y >= height - 1 || x < 3 || x >= width - 3) {
    dst[i] = cur[i];
    return;
  }
  __global const uchar *above = cur + i - width, *below = cur + i + width;
  int a = *above, b = *below;
  int guess = (a + b) >> 1, cost = edge_cost(above, below, 0) - 1;
  for (int side = -1; side <= 1; side += 2) {
    for (int slope = side; abs(slope) <= 2; slope += side) {
      int c = edge_cost(above, below, slope);
      if (c >= cost) break;
      cost = c;
      guess = (above[slope] + below[-slope]) >> 1;
    }
  }
  int early = parity ? prev[i] : cur[i], late = parity ? cur[i] : next[i];
  int still = (early + late) >> 1;
  int motion = abs(early - late) >> 1;
  motion = max(motion, (int)(abs(prev[i - width] - a) + abs(prev[i + width] - b)) >> 1);
  motion = max(motion, (int)(abs(next[i - width] - a) + abs(next[i + width] - b)) >> 1);
  dst[i] = (uchar)clamp(guess, still - motion, still + motion);
}
