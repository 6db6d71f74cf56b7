// Grades an image through a 3-D look-up table with tetrahedral interpolation, in gamma space.
//@ global 801 533
//@ out float 1707732
//@ in float 1707732 0 1.1
//@ in float 107811 0 1
//@ value int 801
//@ value int 33
//@ value float 0.8
//@ tolerance 1e-4
kernel void run(global float4 *out, global const float4 *in, global const float *cube, int width,
                int level, float opacity) {
  const int at = get_global_id(1) * width + get_global_id(0);
  const float4 pixel = in[at];
  const float3 encoded = powr(clamp(pixel.xyz, 0.0f, 1.0f), (float3)(1.0f / 2.2f));
  const float3 scaled = encoded * (float)(level - 1);
  const int3 cell = min(convert_int3(scaled), level - 2);
  const float3 f = scaled - convert_float3(cell);
  const int r = 1, g = level, b = level * level;
  int first, second;
  float3 w;
  if (f.x > f.y) {
    if (f.y > f.z) { first = r; second = r + g; w = f.xyz; }
    else if (f.x > f.z) { first = r; second = r + b; w = f.xzy; }
    else { first = b; second = r + b; w = f.zxy; }
  } else {
    if (f.z > f.y) { first = b; second = g + b; w = f.zyx; }
    else if (f.z > f.x) { first = g; second = g + b; w = f.yzx; }
    else { first = g; second = r + g; w = f.yxz; }
  }
  const int base = cell.x + cell.y * g + cell.z * b;
  const float3 graded = (1 - w.x) * vload3(base, cube) + (w.x - w.y) * vload3(base + first, cube) +
                        (w.y - w.z) * vload3(base + second, cube) +
                        w.z * vload3(base + r + g + b, cube);
  out[at] = (float4)(mix(pixel.xyz, graded * graded, opacity), pixel.w);
}
