// Applies several levels of the reversible 5/3 lifting wavelet to each row of an image.
//@ global 128 1080
//@ local 128 1
//@ out short 2073600
//@ in uchar 2073600 0 255
//@ scratch int 1920
//@ value int 1920
//@ value int 4
//@ tolerance 0
kernel void run(global short *bands, global const uchar *image, local int *line, int width,
                int levels) {
  const int lid = get_local_id(0), size = get_local_size(0), row = get_global_id(1) * width;
  for (int x = lid; x < width; x += size) line[x] = image[row + x] - 128;
  barrier(CLK_LOCAL_MEM_FENCE);
  int pairs = width;
  for (int level = 0; level < levels; level++) {
    const int gap = 1 << level;
    pairs /= 2;
    for (int p = lid; p < pairs; p += size) {
      int x = (2 * p + 1) * gap;
      int right = p + 1 < pairs ? x + gap : x - gap;
      line[x] -= (line[x - gap] + line[right]) >> 1;
      bands[row + pairs + p] = line[x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int p = lid; p < pairs; p += size) {
      int x = 2 * p * gap;
      line[x] += (line[p ? x - gap : x + gap] + line[x + gap] + 2) >> 2;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int p = lid; p < pairs; p += size) bands[row + p] = line[p << levels];
}
