// Shades a G-buffer with GGX point lights, then tone-maps it to 8-bit pixels.
//@ global 480 272
//@ local 8 8
//@ out uchar 518400
//@ in float 518400 -1 1
//@ in uchar 518400 20 255
//@ in float 96 0.1 1
//@ value int 480
//@ value int 270
//@ value int 12
//@ options -cl-fast-relaxed-math
//@ tolerance 2e-3
typedef struct {
  float4 place;  // w is the reach.
  float4 colour;
} Light;

float3 reflectance(float3 n, float3 v, float3 l, float3 albedo, float roughness) {
  float3 h = normalize(v + l);
  float nl = max(dot(n, l), 0.0f), nv = max(dot(n, v), 1e-3f), nh = max(dot(n, h), 0.0f);
  float a2 = pown(roughness, 4), k = (roughness + 1) * (roughness + 1) / 8;
  float t = nh * nh * (a2 - 1) + 1;
  float spread = a2 / (M_PI_F * t * t + 1e-7f);
  float shadow = 0.25f / (mix(nl, 1.0f, k) * mix(nv, 1.0f, k));
  float fresnel = 0.04f + 0.96f * pow(clamp(1 - dot(h, v), 1e-4f, 1.0f), 5.0f);
  return ((1 - fresnel) * albedo * M_1_PI_F + spread * shadow * fresnel) * nl;
}

kernel void run(global uchar4 *frame, global const float4 *normal_depth,
                global const uchar4 *materials, constant Light *lights, int width, int height,
                int light_count) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float4 g = normal_depth[y * width + x];
  float4 material = convert_float4(materials[y * width + x]) / 255.0f;
  float3 p = (float3)((float)x / width, (float)y / height, 0.2f * g.w);
  float3 n = normalize((float3)(g.xy, fabs(g.z) + 0.1f));
  float3 v = normalize((float3)(0.5f, 0.5f, 2.0f) - p);
  float3 colour = 0.03f * material.xyz;
  for (int i = 0; i < light_count; i++) {
    float3 to_light = lights[i].place.xyz - p;
    float d = length(to_light), reach = 0.4f + lights[i].place.w;
    if (d >= reach || dot(n, to_light) <= 0) continue;
    float falloff = (1 - smoothstep(0.0f, reach, d)) / (d * d + 0.01f);
    colour += lights[i].colour.xyz * falloff *
              reflectance(n, v, to_light / d, material.xyz, material.w);
  }
  colour = native_powr(colour / (1 + colour), (float3)(1 / 2.2f));
  frame[y * width + x] = convert_uchar4_sat_rte((float4)(colour, 1) * 255);
}
