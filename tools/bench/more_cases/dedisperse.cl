// Searches for pulsars by summing a telescope's channels along the delay curve of each trial.
//@ global 1024 32
//@ local 32 8
//@ out float 4096*32
//@ in uchar 256*5120 0 256
//@ sorted float 256 0 16
//@ in int 256 0 20
//@ value int 256
//@ value int 5120
//@ value int 4096
//@ value float 1.75
//@ options -DSAMPLES_PER_ITEM=4
__kernel void run(__global float *restrict series, __global const uchar *restrict filterbank,
                  __constant float *delays, __constant int *usable, int channels, int in_stride,
                  int out_stride, float dm_step) {
  const int width = get_local_size(0), trial = get_global_id(1);
  const int first = get_group_id(0) * width * SAMPLES_PER_ITEM + get_local_id(0);
  const float dm = trial * dm_step;
  uint sums[SAMPLES_PER_ITEM] = {0};
  for (int c = 0; c < channels; c++) {
    if (!usable[c]) continue; // radio interference
    const int start = c * in_stride + first + convert_int_rte(dm * delays[c]);
#pragma unroll
    for (int s = 0; s < SAMPLES_PER_ITEM; s++) sums[s] += filterbank[start + s * width];
  }
#pragma unroll
  for (int s = 0; s < SAMPLES_PER_ITEM; s++)
    series[trial * out_stride + first + s * width] = (float)sums[s] / channels;
}
