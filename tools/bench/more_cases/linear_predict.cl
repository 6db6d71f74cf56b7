// Fits a linear predictor to each frame of audio: a window, autocorrelation and Levinson-Durbin.
//@ global 512*64
//@ local 64
//@ out float 512*12
//@ in short 512*512 -12000 12000
//@ in float 512 0.1 1
//@ value int 12
//@ tolerance 1e-3
#define FRAME 512
#define GROUP 64
#define MAX_ORDER 32

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void run(__global float *coefficients, __global const short *samples,
         __global const float *window, int order) {
  __local float data[FRAME + MAX_ORDER], partial[GROUP], correlation[MAX_ORDER + 1];
  const int tid = get_local_id(0), frame = get_group_id(0);
  for (int i = tid; i < FRAME + MAX_ORDER; i += GROUP)
    data[i] = i < FRAME ? samples[frame * FRAME + i] * window[i] / 32768.0f : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int lag = 0; lag <= order; lag++) {
    float sum = 0.0f;
    for (int i = tid; i < FRAME; i += GROUP) sum += data[i] * data[i + lag];
    partial[tid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP / 2; s > 0; s >>= 1) {
      if (tid < s) partial[tid] += partial[tid + s];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (tid == 0) correlation[lag] = partial[0];
  }

  if (tid == 0) {
    float a[MAX_ORDER], before[MAX_ORDER], error = correlation[0] + 1e-9f;
    for (int m = 0; m < order; m++) {
      float k = correlation[m + 1];
      for (int j = 0; j < m; j++) {
        k -= a[j] * correlation[m - j];
        before[j] = a[j];
      }
      k /= error;
      for (int j = 0; j < m; j++) a[j] -= k * before[m - 1 - j];
      a[m] = k;
      error *= 1.0f - k * k;
    }
    for (int j = 0; j < order; j++) coefficients[frame * order + j] = a[j];
  }
}
