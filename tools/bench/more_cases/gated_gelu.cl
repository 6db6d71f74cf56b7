// Adds a bias to both halves of a feed-forward layer's output, and gates one by the other's GELU.
//@ global 704 384
//@ out float 2816*384
//@ in float 2*2816*384 -3 3
//@ in float 2*2816 -0.5 0.5
//@ value int 704
//@ tolerance 1e-4
#define SQRT_2_OVER_PI 0.7978845608f

__kernel void run(__global float4 *output, __global const float4 *input,
                  __global const float4 *bias, const int hidden4) {
  const int column = get_global_id(0), token = get_global_id(1);
  if (column >= hidden4) return;
  __global const float4 *row = input + token * 2 * hidden4;
  const float4 gate = row[column] + bias[column];
  const float4 up = row[hidden4 + column] + bias[hidden4 + column];
  const float4 inner = SQRT_2_OVER_PI * gate * (1.0f + 0.044715f * gate * gate);
  output[token * hidden4 + column] = 0.5f * gate * (1.0f + tanh(inner)) * up;
}
