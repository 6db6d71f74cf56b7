// Finds the longest earlier match at each byte for an LZSS compressor, in a local window.
//@ global 32768
//@ local 128
//@ out uchar 65536
//@ in uchar 32768 97 103
//@ value int 32768
//@ tolerance 0
#define GROUP 128
#define WINDOW 64
#define MIN_MATCH 3
#define MAX_MATCH 18

typedef struct {
  uchar length;  // 1 for a literal.
  uchar value;   // The distance back, or the literal.
} Token;

__kernel void run(__global Token *tokens, __global const uchar *input, int size) {
  __local uchar text[WINDOW + GROUP + MAX_MATCH];
  const int lid = get_local_id(0), position = get_global_id(0);
  const int first = (int)get_group_id(0) * GROUP - WINDOW;
  for (int i = lid; i < WINDOW + GROUP + MAX_MATCH; i += GROUP)
    text[i] = first + i >= 0 && first + i < size ? input[first + i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (position >= size) return;

  const int here = WINDOW + lid;
  const int limit = min(MAX_MATCH, size - position), reach = min(WINDOW, position);
  int best = 0, best_back = 0;
  for (int back = 1; back <= reach; back++) {
    int n = 0;
    while (n < limit && text[here - back + n] == text[here + n]) n++;
    if (n > best) {
      best = n;
      best_back = back;
      if (n == limit) break;
    }
  }
  Token token = {1, text[here]};
  if (best >= MIN_MATCH) {
    token.length = best;
    token.value = best_back;
  }
  tokens[position] = token;
}
