// Builds the histogram of oriented gradients of each 8 by 8 cell, for a pedestrian detector.
//@ global 640 480
//@ local 8 8
//@ out float 80*60*9
//@ in uchar 640*480 0 256
//@ value int 640
//@ value int 480
//@ tolerance 1e-4
#define CELL 8
#define BINS 9

float level(__global const uchar *image, int x, int y, int width, int height) {
  return sqrt((float)image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)]);
}

__kernel void run(__global float *histograms, __global const uchar *image, int width, int height) {
  __local float2 votes[CELL * CELL];
  __local uchar2 bins[CELL * CELL];
  const int x = get_global_id(0), y = get_global_id(1);
  const int tid = get_local_id(1) * CELL + get_local_id(0);

  const float dx = level(image, x + 1, y, width, height) - level(image, x - 1, y, width, height);
  const float dy = level(image, x, y + 1, width, height) - level(image, x, y - 1, width, height);
  float angle = atan2(dy, dx);
  if (angle < 0.0f) angle += M_PI_F;
  const float position = angle * (BINS / M_PI_F) - 0.5f;
  const int bin = (int)floor(position);
  const float share = position - bin;
  votes[tid] = hypot(dx, dy) * (float2)(1.0f - share, share);
  bins[tid] = (uchar2)((bin + BINS) % BINS, (bin + 1) % BINS);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (tid < BINS) {
    float sum = 0.0f;
    for (int i = 0; i < CELL * CELL; i++) {
      if (bins[i].x == tid) sum += votes[i].x;
      if (bins[i].y == tid) sum += votes[i].y;
    }
    histograms[(get_group_id(1) * get_num_groups(0) + get_group_id(0)) * BINS + tid] = sum;
  }
}
