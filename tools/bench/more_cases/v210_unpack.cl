// Unpacks broadcast video, six 10-bit 4:2:2 pixels to sixteen bytes, into three 16-bit planes.
//@ global 640 2160
//@ out ushort 3840*2160
//@ out ushort 1920*2160
//@ out ushort 1920*2160
//@ in uint 640*4*2160 0 1073741824
//@ value uint 640
//@ value uint 3840
//@ tolerance 0
__kernel void run(__global ushort *luma, __global ushort *cb, __global ushort *cr,
                  __global const uint4 *packed, uint packed_pitch, uint luma_pitch) {
  const uint block = get_global_id(0), line = get_global_id(1);
  const uint4 words = packed[line * packed_pitch + block];
  const ushort4 low = convert_ushort4(words & 0x3ff);
  const ushort4 middle = convert_ushort4((words >> 10) & 0x3ff);
  const ushort4 high = convert_ushort4((words >> 20) & 0x3ff);

  __global ushort *y = luma + line * luma_pitch + 6 * block;
  y[0] = middle.s0;
  y[1] = low.s1;
  y[2] = high.s1;
  y[3] = middle.s2;
  y[4] = low.s3;
  y[5] = high.s3;
  const uint chroma_row = line * (luma_pitch / 2);
  vstore3((ushort3)(low.s0, middle.s1, high.s2), block, cb + chroma_row);
  vstore3((ushort3)(high.s0, low.s2, middle.s3), block, cr + chroma_row);
}
