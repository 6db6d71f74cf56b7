// Bilinear sampling of a rotated image.
//@ global 1024 768
//@ local 16 16
//@ out float 786432
//@ in float 786432 0 1
//@ value float 0.3
//@ tolerance 1e-3
kernel void run(global float *dst, global const float *src, float angle) {
  int2 size = (int2)(get_global_size(0), get_global_size(1)), at = (int2)(get_global_id(0), get_global_id(1));
  float2 centre = convert_float2(size) / 2, d = convert_float2(at) - centre;
  float2 p = centre + (float2)(d.x * cos(angle) - d.y * sin(angle), d.x * sin(angle) + d.y * cos(angle));
  int2 low = convert_int2(floor(p));
  float2 f = p - floor(p);
  float value = 0;
  if (all(low >= 0) && all(low < size - 1)) {
    global const float *q = src + low.y * size.x + low.x;
    value = mix(mix(q[0], q[1], f.x), mix(q[size.x], q[size.x + 1], f.x), f.y);
  }
  dst[at.y * size.x + at.x] = value;
}
