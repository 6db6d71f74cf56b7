// Blending pictures, sixteen bytes for each work-item.
//@ global 518400
//@ out uchar 8294400
//@ in uchar 8294400 0 256
//@ in uchar 8294400 0 256
//@ tolerance 0
kernel void run(global uchar16 *out, global const uchar16 *top, global const uchar16 *under) {
  size_t i = get_global_id(0);
  ushort16 a = convert_ushort16(top[i]), alpha = a.s33337777bbbbffff;
  out[i] = convert_uchar16((a * alpha + convert_ushort16(under[i]) * ((ushort16)255 - alpha)) >> (ushort16)8);
}
