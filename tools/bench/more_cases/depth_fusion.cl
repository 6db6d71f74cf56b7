// Fuses a depth frame into a truncated signed distance volume, voxel by voxel.
//@ global 128 120 100
//@ local 16 4 2
//@ out short 3072000
//@ in short 3072000 0 60
//@ in ushort 307200 0 4000
//@ in float 12 -0.04 0.04
//@ value int 640
//@ value int 480
//@ value float 525
//@ value float 0.025
//@ value float 0.3
//@ tolerance 2e-3
kernel void run(global short2 *fused, global const short2 *volume, global const ushort *millimetres,
                constant float4 *motion, int width, int height, float focal, float voxel,
                float band) {
  const int3 v = (int3)(get_global_id(0), get_global_id(1), get_global_id(2));
  const int nx = get_global_size(0), ny = get_global_size(1);
  const int at = (v.z * ny + v.y) * nx + v.x;
  const float4 world = (float4)(convert_float3(v - (int3)(nx / 2, ny / 2, -30)) * voxel, 1.0f);
  const float3 eye =
      world.xyz + (float3)(dot(motion[0], world), dot(motion[1], world), dot(motion[2], world));
  short2 cell = volume[at];
  if (eye.z > 0.1f) {
    int2 pixel = convert_int2_rtn(eye.xy * (focal / eye.z) + 0.5f * (float2)(width, height));
    if (all(pixel >= 0) && pixel.x < width && pixel.y < height) {
      float depth = 0.001f * millimetres[pixel.y * width + pixel.x];
      float gap = (depth - eye.z) * length(eye) / eye.z;
      if (depth > 0.4f && gap > -band) {
        float seen = fmin(1.0f, gap / band) * SHRT_MAX;
        cell.x = convert_short_sat_rte((cell.x * cell.y + seen) / (cell.y + 1));
        cell.y = min(cell.y + 1, 64);
      }
    }
  }
  fused[at] = cell;
}
