// Removes a lens's barrel distortion, colour fringes and vignetting from a photograph.
//@ global 640 400
//@ local 16 16
//@ out rgba32f 640 400
//@ in rgba32f 640 400
//@ value float -0.11
//@ value float 0.02
//@ value float 0.003
//@ value float 0.35
//@ tolerance 5e-3
const sampler_t bilinear =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void run(write_only image2d_t out, read_only image2d_t in, const float k1, const float k2,
                const float fringe, const float vignette) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int width = get_image_width(in), height = get_image_height(in);
  if (x >= width || y >= height) return;

  const float2 centre = 0.5f * (float2)(width, height);
  const float2 offset = (float2)(x + 0.5f, y + 0.5f) - centre;
  const float r2 = dot(offset, offset) / dot(centre, centre);
  const float2 source = offset * (1.0f + r2 * (k1 + r2 * k2));

  float4 pixel = read_imagef(in, bilinear, centre + source);
  pixel.x = read_imagef(in, bilinear, centre + source * (1.0f + fringe)).x;
  pixel.z = read_imagef(in, bilinear, centre + source * (1.0f - fringe)).z;
  const float gain = 1.0f + vignette * r2;
  pixel.xyz *= gain * gain;
  write_imagef(out, (int2)(x, y), pixel);
}
