// Blends each screen tile's depth-sorted Gaussian splats from front to back, in shared batches.
//@ global 192 128
//@ local 16 16
//@ out float 192*128*4
//@ sorted uint 12*8+1 0 16000
//@ in uint 16000 0 5000
//@ in float 5000*2 -8 24
//@ in float 5000*4 0.02 0.5
//@ in float 5000*4 0 1
//@ tolerance 1e-3
#define BATCH 256

// Centres are relative to the tile. A shape holds a Cholesky factor of the conic, and the opacity.
__kernel void run(__global float4 *frame, __global const uint *tile_starts,
                  __global const uint *order, __global const float2 *centres,
                  __global const float4 *shapes, __global const float4 *colours) {
  __local uint batch_ids[BATCH];
  __local float2 batch_centres[BATCH];
  __local float4 batch_shapes[BATCH];
  const uint tile = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  const uint tid = get_local_id(1) * get_local_size(0) + get_local_id(0);
  const float2 pixel = (float2)(get_local_id(0) + 0.5f, get_local_id(1) + 0.5f);
  const uint end = tile_starts[tile + 1];
  float3 colour = 0.0f;
  float transmittance = 1.0f;
  bool done = false;

  for (uint start = tile_starts[tile]; start < end; start += BATCH) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (start + tid < end) {
      const uint id = order[start + tid];
      batch_ids[tid] = id;
      batch_centres[tid] = centres[id];
      batch_shapes[tid] = shapes[id];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint count = min((uint)BATCH, end - start);
    for (uint j = 0; !done && j < count; j++) {
      const float2 d = batch_centres[j] - pixel;
      const float4 shape = batch_shapes[j];
      const float u = shape.x * d.x + shape.y * d.y, v = shape.z * d.y;
      const float alpha = fmin(0.99f, shape.w * exp(-0.5f * (u * u + v * v)));
      if (alpha < 1.0f / 255.0f) continue;
      colour += colours[batch_ids[j]].xyz * alpha * transmittance;
      transmittance *= 1.0f - alpha;
      done = transmittance < 0.001f;
    }
  }
  frame[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
      (float4)(colour, 1.0f - transmittance);
}
