// Estimates screen-space ambient occlusion from a spiral of filtered samples of a depth image.
//@ global 320 184
//@ local 8 8
//@ out r8 320 180
//@ in r32f 320 180
//@ in rgba8 320 180
//@ value int 10
//@ value float 0.25
//@ value float 0.7
//@ tolerance 5e-3
constant sampler_t smooth =
    CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

float3 view_position(read_only image2d_t depths, float2 uv, float half_view) {
  const float z = 1.0f / mix(0.5f, 0.4f, read_imagef(depths, smooth, uv).x);
  return (float3)((2.0f * uv - 1.0f) * half_view * z, -z);
}

kernel void run(write_only image2d_t shade, read_only image2d_t depths,
                read_only image2d_t normals, int samples, float radius, float half_view) {
  const int2 pixel = (int2)(get_global_id(0), get_global_id(1)), size = get_image_dim(shade);
  if (any(pixel >= size)) return;
  const float2 uv = (convert_float2(pixel) + 0.5f) / convert_float2(size);
  const float3 p = view_position(depths, uv, half_view);
  const float2 tilt = 2.0f * read_imagef(normals, smooth, uv).xy - 1.0f;
  const float3 n = normalize((float3)(tilt, 1.0f));
  const float turn = ((pixel.x * 5 + pixel.y * 3) & 15) * (M_PI_F / 8);
  const float reach = radius / (-2.0f * half_view * p.z);
  float occlusion = 0.0f;
  for (int i = 0; i < samples; i++) {
    const float angle = turn + 2.399963f * i, r = reach * (i + 0.5f) / samples;
    const float2 offset = r * (float2)(native_cos(angle), native_sin(angle));
    const float3 v = view_position(depths, uv + offset, half_view) - p;
    const float vv = dot(v, v);
    const float falloff = fmax(1.0f - vv / (radius * radius), 0.0f);
    occlusion += falloff * fmax(dot(v, n) - 0.01f, 0.0f) * rsqrt(vv + 1e-4f);
  }
  write_imagef(shade, pixel, (float4)(clamp(1.0f - 2.0f * occlusion / samples, 0.0f, 1.0f)));
}
