// One step of the AdamW optimiser, which also writes a half-precision copy of the weights.
//@ global 1000192
//@ local 256
//@ inout float 1000000 -1 1
//@ inout float 1000000 -0.1 0.1
//@ inout float 1000000 0.001 0.01
//@ out ushort 1000000
//@ in float 1000000 -2 2
//@ value uint 1000000
//@ value float 0.001
//@ value float 0.9
//@ value float 0.999
//@ value float 0.651
//@ value float 0.00996
//@ value float 0.01
//@ value float 1.5
kernel void run(global float *weights, global float *mean, global float *variance,
                global half *copy, global const float *gradient, uint n, float rate, float beta1,
                float beta2, float correction1, float correction2, float decay, float clip) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  float g = gradient[i];
  g = isfinite(g) ? clamp(g, -clip, clip) : 0.0f;
  const float m = beta1 * mean[i] + (1.0f - beta1) * g;
  const float v = beta2 * variance[i] + (1.0f - beta2) * g * g;
  float w = weights[i];
  w -= rate * ((m / correction1) / (sqrt(v / correction2) + 1e-8f) + decay * w);
  mean[i] = m;
  variance[i] = v;
  weights[i] = w;
  vstore_half(w, i, copy);
}
