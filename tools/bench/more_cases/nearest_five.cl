// The five nearest points, kept in order in private arrays.
//@ global 8192
//@ local 64
//@ out int 40960
//@ in float 32768 0 1
//@ value int 512
//@ tolerance 1e-3
kernel void run(global int *nearest, global const float4 *points, int n) {
  float3 p = points[get_global_id(0)].xyz;
  float best[5] = {9, 9, 9, 9, 9};
  int who[5] = {0};
  for (int j = 0; j < n; ++j) {
    float3 d = points[j].xyz - p;
    float r = dot(d, d);
    if (r >= best[4]) continue;
    int k = 4;
    for (; k > 0 && best[k - 1] > r; --k) best[k] = best[k - 1], who[k] = who[k - 1];
    best[k] = r, who[k] = j;
  }
  for (int k = 0; k < 5; ++k) nearest[get_global_id(0) * 5 + k] = who[k];
}
