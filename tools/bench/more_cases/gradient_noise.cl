// Octaves of gradient noise, with a small table of directions.
//@ global 512 256
//@ out float 131072
//@ tolerance 1e-4
constant float2 slopes[8] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {.7f, .7f}, {-.7f, .7f}, {.7f, -.7f}, {-.7f, -.7f}};
float corner(int2 cell, float2 to) { return dot(slopes[(cell.x * 0x27d4eb2du ^ cell.y * 0x85ebca6bu) * 0x9e3779b1u >> 29], to); }
kernel void run(global float *height) {
  float2 p = (float2)(get_global_id(0), get_global_id(1)) / 64;
  float sum = 0;
  for (float weight = 1; weight > 0.02f; weight /= 2, p *= 2) {
    int2 c = convert_int2_rtn(p);
    float2 f = p - floor(p), s = smoothstep(0, 1, f);
    sum += weight * mix(mix(corner(c, f), corner(c + (int2)(1, 0), f - (float2)(1, 0)), s.x),
                        mix(corner(c + (int2)(0, 1), f - (float2)(0, 1)), corner(c + 1, f - 1), s.x), s.y);
  }
  height[get_global_id(1) * 512 + get_global_id(0)] = sum;
}
