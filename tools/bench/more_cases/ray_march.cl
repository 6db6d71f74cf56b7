// Sphere tracing of a distance field.
//@ global 256 192
//@ local 8 8
//@ out float 49152
//@ tolerance 2e-3
float scene(float3 p) {
  float3 cell = p - 4 * floor(p / 4) - 2;
  return fmin(length(fmax(fabs(cell) - 0.6f, 0)) - 0.2f, p.y + 3 + 0.2f * sin(p.x));
}
kernel void run(global float *depth) {
  int x = get_global_id(0), y = get_global_id(1);
  float3 ray = normalize((float3)(x - 128, 96 - y, 160));
  float t = 0;
  for (int i = 0; i < 64 && t < 40; ++i) {
    float d = scene(t * ray);
    if (d < 1e-3f) break;
    t += d;
  }
  depth[y * 256 + x] = fmin(t, 40);
}
