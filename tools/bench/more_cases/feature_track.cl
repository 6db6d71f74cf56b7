// Tracks points between two frames with iterative Lucas-Kanade steps and bilinear sampling.
//@ global 1536
//@ local 64
//@ out float 3000
//@ in uchar 307200 0 255
//@ in float 3000 20 450
//@ value int 640
//@ value int 480
//@ value int 1500
//@ value int 4
//@ value int 8
//@ tolerance 1e-4
float sample(global const uchar *image, int width, int height, float2 p) {
  p = clamp(p, (float2)(0), (float2)(width - 2, height - 2));
  float2 corner = floor(p), f = p - corner;
  global const uchar *q = image + (int)corner.y * width + (int)corner.x;
  return mix(mix((float)q[0], (float)q[1], f.x), mix((float)q[width], (float)q[width + 1], f.x),
             f.y);
}

kernel void run(global float2 *tracked, global const uchar *frames, global const float2 *points,
                int width, int height, int count, int radius, int max_steps) {
  int i = get_global_id(0);
  if (i >= count) return;
  // The second frame is the first moved by a pixel, so that there is a motion to find.
  global const uchar *before = frames, *after = frames + 1;
  height -= 1;
  const float2 origin = points[i], dx = (float2)(0.5f, 0), dy = (float2)(0, 0.5f);
  float2 flow = (float2)(-0.5f, 0.2f);
  for (int step = 0; step < max_steps; step++) {
    float xx = 0, xy = 0, yy = 0;
    float2 mismatch = 0;
    for (int v = -radius; v <= radius; v++) {
      for (int u = -radius; u <= radius; u++) {
        float2 p = origin + (float2)(u, v);
        float gx = sample(before, width, height, p + dx) - sample(before, width, height, p - dx);
        float gy = sample(before, width, height, p + dy) - sample(before, width, height, p - dy);
        float dt = sample(before, width, height, p) - sample(after, width, height, p + flow);
        xx += gx * gx;
        xy += gx * gy;
        yy += gy * gy;
        mismatch += dt * (float2)(gx, gy);
      }
    }
    float det = xx * yy - xy * xy;
    if (det < 1e-3f) break;
    float2 move = (float2)(yy * mismatch.x - xy * mismatch.y, xx * mismatch.y - xy * mismatch.x);
    move /= det;
    flow += move;
    if (dot(move, move) < 1e-3f) break;
  }
  tracked[i] = origin + flow;
}
