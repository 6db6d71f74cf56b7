// Three interleaved bytes in, one out.
//@ global 2073600
//@ out uchar 2073600
//@ in uchar 6220800 0 256
//@ tolerance 0
kernel void run(global uchar *grey, global const uchar *rgb) {
  size_t i = get_global_id(0);
  grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
