// Finds the likeliest state path of each sequence under a hidden Markov model, a group for each.
//@ global 3840
//@ local 48
//@ out int 8000
//@ in uchar 8000 0 19
//@ in float 2304 -9 -1
//@ in float 960 -6 -1
//@ scratch float 96
//@ scratch uchar 4800
//@ value int 48
//@ value int 100
//@ tolerance 0
__kernel void run(__global int *paths, __global const uchar *symbols,
                  __global const float *log_move, __global const float *log_emit,
                  __local float *scores, __local uchar *back, int states, int steps) {
  int s = get_local_id(0);
  int base = get_group_id(0) * steps;
  __local float *before = scores, *now = scores + states;
  before[s] = log_emit[symbols[base] * states + s];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int t = 1; t < steps; t++) {
    float best = -INFINITY;
    int from = 0;
    for (int p = 0; p < states; p++) {
      float score = before[p] + log_move[p * states + s];
      if (score > best) {
        best = score;
        from = p;
      }
    }
    now[s] = best + log_emit[symbols[base + t] * states + s];
    back[t * states + s] = from;
    __local float *swap = before;
    before = now;
    now = swap;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (s == 0) {
    int state = 0;
    for (int p = 1; p < states; p++)
      if (before[p] > before[state]) state = p;
    for (int t = steps - 1; t > 0; t--) {
      paths[base + t] = state;
      state = back[t * states + state];
    }
    paths[base] = state;
  }
}
