// Dynamic programming in a private row, one pair of strings for each work-item.
//@ global 8192
//@ local 64
//@ out int 8192
//@ in uchar 262144 0 4
//@ in uchar 32 0 4
//@ value int 32
//@ tolerance 0
kernel void run(global int *distance, global const uchar *words, constant uchar *pattern, int n) {
  global const uchar *word = words + get_global_id(0) * n;
  int row[65];
  for (int j = 0; j <= n; ++j) row[j] = j;
  for (int i = 0; i < n; ++i) {
    int diagonal = row[0]++;
    for (int j = 1; j <= n; ++j) {
      int best = min(min(row[j], row[j - 1]) + 1, diagonal + (word[i] != pattern[j - 1]));
      diagonal = row[j], row[j] = best;
    }
  }
  distance[get_global_id(0)] = row[n];
}
