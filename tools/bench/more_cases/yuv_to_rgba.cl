// Video: half-size chroma planes to four bytes a pixel.
//@ global 1920 1080
//@ out uchar 8294400
//@ in uchar 3110400 0 255
//@ value int 1920
//@ value int 1080
//@ tolerance 0
kernel void run(global uchar4 *rgba, global const uchar *yuv, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  global const uchar *chroma = yuv + width * height + y / 2 * width + (x & ~1);
  int l = 298 * (yuv[y * width + x] - 16) + 128, u = chroma[0] - 128, v = chroma[1] - 128;
  rgba[y * width + x] = convert_uchar4_sat((int4)(l + 409 * v, l - 100 * u - 208 * v, l + 516 * u, 65280) >> 8);
}
