// Advances a batch of LSTM cells by one time step, with the four gates' weights interleaved.
//@ global 200 96
//@ out float 19200
//@ out float 19200
//@ in float 11520 -1 1
//@ in float 19200 -1 1
//@ in float 19200 -1 1
//@ in float 256000 -0.1 0.1
//@ in float 800 -0.5 0.5
//@ value int 120
//@ value int 200
//@ tolerance 1e-4
inline float sigmoid(float x) { return 1.0f / (1.0f + exp(-x)); }

__kernel void run(__global float *restrict new_hidden, __global float *restrict new_cell,
                  __global const float *restrict input, __global const float *restrict hidden,
                  __global const float *restrict cell, __global const float *restrict weights,
                  __global const float *restrict bias, int inputs, int units) {
  const int unit = get_global_id(0), batch = get_global_id(1);
  float4 gates = vload4(unit, bias);
  for (int k = 0; k < inputs; ++k)
    gates = mad((float4)(input[batch * inputs + k]), vload4(k * units + unit, weights), gates);
  weights += 4 * inputs * units;
  for (int k = 0; k < units; ++k)
    gates = mad((float4)(hidden[batch * units + k]), vload4(k * units + unit, weights), gates);
  const int at = batch * units + unit;
  const float c = sigmoid(gates.s1) * cell[at] + sigmoid(gates.s0) * tanh(gates.s2);
  new_cell[at] = c;
  new_hidden[at] = sigmoid(gates.s3) * tanh(c);
}
