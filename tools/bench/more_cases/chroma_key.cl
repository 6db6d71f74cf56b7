// Replaces a green screen with a background, with a soft matte and suppression of green spill.
//@ global 960 540
//@ out rgba8 960 540
//@ in rgba8 960 540
//@ in rgba8 960 540
//@ value float -0.25
//@ value float -0.3
//@ value float 0.15
//@ value float 0.2
//@ value float 0.8
//@ tolerance 2e-3
__constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

float2 chroma(float3 rgb) {
  return (float2)(dot(rgb, (float3)(-0.1146f, -0.3854f, 0.5f)),
                  dot(rgb, (float3)(0.5f, -0.4542f, -0.0458f)));
}

__kernel void run(__write_only image2d_t output, __read_only image2d_t foreground,
                  __read_only image2d_t background, float key_cb, float key_cr, float similarity,
                  float softness, float despill) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float2 key = (float2)(key_cb, key_cr);
  float4 front = read_imagef(foreground, nearest, at);
  // Chroma is coarser across a line than luma, so the matte averages three pixels.
  const float3 left = read_imagef(foreground, nearest, at - (int2)(1, 0)).xyz;
  const float3 right = read_imagef(foreground, nearest, at + (int2)(1, 0)).xyz;
  const float apart = 0.5f * distance(chroma(front.xyz), key) +
                      0.25f * (distance(chroma(left), key) + distance(chroma(right), key));
  const float matte = smoothstep(similarity, similarity + softness, apart);
  const float limit = 0.5f * (front.x + front.z);
  if (front.y > limit) front.y = mix(front.y, limit, despill);
  write_imagef(output, at, mix(read_imagef(background, nearest, at), front, matte));
}
