// Scores the FAST-9 corners of a grey image, leaving early where a pixel cannot be one.
//@ global 992 600
//@ local 32 8
//@ out uchar 614400
//@ in uchar 614400 80 160
//@ value int 1024
//@ value int 595
//@ value int 979
//@ value int 25
//@ tolerance 0
__constant char2 RING[16] = {
    (char2)(0, -3), (char2)(1, -3),  (char2)(2, -2),  (char2)(3, -1),
    (char2)(3, 0),  (char2)(3, 1),   (char2)(2, 2),   (char2)(1, 3),
    (char2)(0, 3),  (char2)(-1, 3),  (char2)(-2, 2),  (char2)(-3, 1),
    (char2)(-3, 0), (char2)(-3, -1), (char2)(-2, -2), (char2)(-1, -3)};

bool has_arc(uint mask) {
  if (popcount(mask) < 9) return false;
  mask |= mask << 16;
  for (int start = 0; start < 16; start++)
    if ((mask >> start & 511) == 511) return true;
  return false;
}

__kernel void run(__global uchar *scores, __global const uchar *image, int step, int rows, int cols,
                  int threshold) {
  int x = get_global_id(0) + 3, y = get_global_id(1) + 3;
  if (x >= cols - 3 || y >= rows - 3) return;
  int at = mad24(y, step, x);
  __global const uchar *p = image + at;
  int centre = p[0];
  scores[at] = 0;
  if (abs(p[-3] - centre) <= threshold && abs(p[3] - centre) <= threshold) return;
  if (abs(p[-3 * step] - centre) <= threshold && abs(p[3 * step] - centre) <= threshold) return;
  uint bright = 0, dark = 0;
  int contrast = 0;
  for (int k = 0; k < 16; k++) {
    int d = p[RING[k].y * step + RING[k].x] - centre;
    bright |= (d > threshold) << k;
    dark |= (d < -threshold) << k;
    contrast += max((int)abs(d) - threshold, 0);
  }
  if (has_arc(bright) || has_arc(dark)) scores[at] = convert_uchar_sat(contrast / 2);
}
