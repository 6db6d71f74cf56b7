// Encodes bytes as Base64, with each work-item turning twelve bytes into sixteen characters.
//@ global 400128
//@ local 256
//@ out uchar 6400112
//@ in uchar 4800084 0 255
//@ value uint 400007
//@ tolerance 0
__constant char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

uchar4 encode(uchar3 b) {
  uint bits = b.x << 16 | b.y << 8 | b.z;
  return (uchar4)((uchar)ALPHABET[bits >> 18], (uchar)ALPHABET[bits >> 12 & 63],
                  (uchar)ALPHABET[bits >> 6 & 63], (uchar)ALPHABET[bits & 63]);
}

__kernel void run(__global uchar16 *text, __global const uchar *data, uint blocks) {
  uint i = get_global_id(0);
  if (i < blocks) {
    uchar4 a = vload4(3 * i, data), b = vload4(3 * i + 1, data), c = vload4(3 * i + 2, data);
    text[i] = (uchar16)(encode(a.xyz), encode((uchar3)(a.w, b.xy)), encode((uchar3)(b.zw, c.x)),
                        encode(c.yzw));
  }
}
