// Computes causal self-attention with a running softmax over tiles of keys and values.
//@ global 320 8
//@ local 32 1
//@ out float 77056
//@ in float 77056 -1 1
//@ in float 77056 -1 1
//@ in float 77056 -1 1
//@ value int 301
//@ value float 0.17678
//@ options -DHEAD=32 -DTILE=32 -cl-mad-enable
//@ tolerance 1e-4
#define QUADS (HEAD / 4)
__attribute__((reqd_work_group_size(TILE, 1, 1)))
kernel void run(global float4 *out, global const float4 *queries, global const float4 *keys,
                global const float4 *values, int tokens, float scale) {
  local float4 k_tile[TILE][QUADS], v_tile[TILE][QUADS];
  const int row = get_global_id(0), lid = get_local_id(0);
  const int head = get_global_id(1) * tokens * QUADS;
  float4 q[QUADS], sum[QUADS];
  for (int d = 0; d < QUADS; d++) {
    q[d] = row < tokens ? queries[head + row * QUADS + d] * scale : (float4)(0);
    sum[d] = 0;
  }
  float peak = -FLT_MAX, total = 0;
  const int end = min(tokens, (int)(get_group_id(0) + 1) * TILE);
  for (int start = 0; start < end; start += TILE) {
    for (int e = lid; e < TILE * QUADS && start + e / QUADS < tokens; e += TILE) {
      k_tile[e / QUADS][e % QUADS] = keys[head + start * QUADS + e];
      v_tile[e / QUADS][e % QUADS] = values[head + start * QUADS + e];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < TILE && start + j <= row && row < tokens; j++) {
      float score = 0;
      for (int d = 0; d < QUADS; d++) score += dot(q[d], k_tile[j][d]);
      float higher = fmax(peak, score);
      float fade = exp(peak - higher), weight = exp(score - higher);
      for (int d = 0; d < QUADS; d++) sum[d] = sum[d] * fade + weight * v_tile[j][d];
      total = total * fade + weight;
      peak = higher;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < tokens)
    for (int d = 0; d < QUADS; d++) out[head + row * QUADS + d] = sum[d] / total;
}
