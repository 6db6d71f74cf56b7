// Builds a loan pool's loss distribution in each state of the economy, under a Gaussian copula.
//@ global 64 32
//@ out double 64*32
//@ in double 32*40 -2.8 -1.2
//@ in double 32*40 0.3 0.7
//@ in int 32*40 1 5
//@ sorted double 64 -3.5 3.5
//@ value int 40
//@ value double 4
//@ value double 16
//@ tolerance 1e-10
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define MAX_UNITS 160

double normal_cdf(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }

// The result is the expected loss of the tranche from `attach` to `detach`, given the factor.
__kernel void run(__global double *tranche_loss, __global const double *thresholds,
                  __global const double *loadings, __global const int *units,
                  __global const double *factors, int names, double attach, double detach) {
  const int node = get_global_id(0), pool = get_global_id(1);
  const double factor = factors[node];
  double probability[MAX_UNITS + 1];
  probability[0] = 1.0;
  int top = 0;
  for (int i = pool * names; i < (pool + 1) * names; i++) {
    const double beta = loadings[i];
    const double p = normal_cdf((thresholds[i] - beta * factor) / sqrt(1.0 - beta * beta));
    const int loss = units[i];
    for (int k = top + 1; k <= top + loss; k++) probability[k] = 0.0;
    for (int k = top; k >= 0; k--) {
      probability[k + loss] += probability[k] * p;
      probability[k] *= 1.0 - p;
    }
    top += loss;
  }
  double expected = 0.0;
  for (int k = 0; k <= top; k++)
    expected += probability[k] * fmin(fmax(k - attach, 0.0), detach - attach);
  tranche_loss[pool * get_global_size(0) + node] = expected;
}
