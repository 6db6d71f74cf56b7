// The error of a factorised model at each stored entry of a sparse matrix of ratings.
//@ global 200064
//@ local 128
//@ out float 200000
//@ sorted int 200000 0 8000
//@ in int 200000 0 5000
//@ in uchar 200000 1 6
//@ in float 8000*64 -0.4 0.4
//@ in float 5000*64 -0.4 0.4
//@ in float 8000 -0.5 0.5
//@ in float 5000 -0.5 0.5
//@ value int 200000
//@ value int 64
//@ value float 3.2
//@ tolerance 1e-4
__kernel void run(__global float *errors, __global const int *users, __global const int *items,
                  __global const uchar *ratings, __global const float *user_factors,
                  __global const float *item_factors, __global const float *user_bias,
                  __global const float *item_bias, const int entries, const int rank,
                  const float mean) {
  const int e = get_global_id(0);
  if (e >= entries) return;
  const int u = users[e], i = items[e];
  float predicted = mean + user_bias[u] + item_bias[i];
  for (int k = 0; k < rank; k++)
    predicted += user_factors[u * rank + k] * item_factors[i * rank + k];
  errors[e] = ratings[e] - clamp(predicted, 1.0f, 5.0f);
}
