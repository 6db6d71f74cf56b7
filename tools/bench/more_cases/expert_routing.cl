// Chooses each token's best experts in a mixture-of-experts layer and counts each expert's load.
//@ global 4096*32
//@ local 32
//@ out int 4096*6
//@ out float 4096*6
//@ inout int 128
//@ in float 4096*128 -4 4
//@ value int 128
//@ value int 6
//@ tolerance 1e-6
#define LANES 32
#define MAX_EXPERTS 256
#define MAX_CHOSEN 8

typedef struct {
  float score;
  int expert;
} Choice;

Choice better(Choice a, Choice b) {
  return b.score > a.score || (b.score == a.score && b.expert < a.expert) ? b : a;
}

kernel void run(global int *experts, global float *weights, volatile global int *load,
                global const float *logits, int expert_count, int top_k) {
  local float scores[MAX_EXPERTS];
  local Choice best[LANES], chosen[MAX_CHOSEN];
  const int token = get_group_id(0), lane = get_local_id(0);
  for (int e = lane; e < expert_count; e += LANES) scores[e] = logits[token * expert_count + e];

  for (int k = 0; k < top_k; k++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    Choice mine = {-INFINITY, INT_MAX};
    for (int e = lane; e < expert_count; e += LANES) mine = better(mine, (Choice){scores[e], e});
    best[lane] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = LANES / 2; s > 0; s /= 2) {
      if (lane < s) best[lane] = better(best[lane], best[lane + s]);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0) {
      chosen[k] = best[0];
      scores[best[0].expert] = -INFINITY;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (lane < top_k) {
    float total = 0.0f;
    for (int k = 0; k < top_k; k++) total += exp(chosen[k].score - chosen[0].score);
    experts[token * top_k + lane] = chosen[lane].expert;
    weights[token * top_k + lane] = exp(chosen[lane].score - chosen[0].score) / total;
    atomic_inc(&load[chosen[lane].expert]);
  }
}
