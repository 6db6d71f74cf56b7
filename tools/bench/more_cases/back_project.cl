// Tomography: interpolate each view's detector row.
//@ global 256 256
//@ local 16 16
//@ out float 65536
//@ in float 49152 0 1
//@ in float 256 -0.7 0.7
//@ value int 128
//@ tolerance 1e-4
kernel void run(global float *slice, global const float *views, constant float2 *directions, int count) {
  float x = get_global_id(0) - 127.5f, y = get_global_id(1) - 127.5f, sum = 0;
  for (int v = 0; v < count; ++v) {
    float t = x * directions[v].x + y * directions[v].y + 191.5f;
    int bin = t;
    sum += mix(views[v * 384 + bin], views[v * 384 + bin + 1], t - bin);
  }
  slice[get_global_id(1) * 256 + get_global_id(0)] = sum;
}
