// Runs the recurrence of a selective state-space layer over a prompt, a channel to a work-item.
//@ global 768 2
//@ local 64 1
//@ out float 2*64*768
//@ inout float 2*768*16 -1 1
//@ in float 2*64*768 -1 1
//@ in float 2*64*768 -4 1
//@ in float 768*16 -4 -0.1
//@ in float 2*64*16 -1 1
//@ in float 2*64*16 -1 1
//@ in float 768 0 1
//@ value int 768
//@ value int 64
//@ options -DD_STATE=16 -cl-mad-enable
//@ tolerance 1e-4
kernel void run(global float *y, global float *states, global const float *x,
                global const float *delta, global const float *A, global const float *B,
                global const float *C, global const float *D, int channels, int tokens) {
  const int channel = get_global_id(0), sequence = get_global_id(1);
  global float *saved = states + (sequence * channels + channel) * D_STATE;
  float state[D_STATE];
  for (int n = 0; n < D_STATE; n++) state[n] = saved[n];

  for (int t = 0; t < tokens; t++) {
    const int token = sequence * tokens + t, at = token * channels + channel;
    const float dt = delta[at] <= 20.0f ? log1p(exp(delta[at])) : delta[at];
    const float input = x[at];
    float sum = D[channel] * input;
    for (int n = 0; n < D_STATE; n++) {
      state[n] = state[n] * exp(dt * A[channel * D_STATE + n]) +
                 dt * input * B[token * D_STATE + n];
      sum += state[n] * C[token * D_STATE + n];
    }
    y[at] = sum;
  }
  for (int n = 0; n < D_STATE; n++) saved[n] = state[n];
}
