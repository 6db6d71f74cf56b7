// Computes the repulsion integrals between pairs of contracted s-type Gaussian shells.
//@ global 64 64
//@ local 8 8
//@ out double 64*64
//@ in double 48*9 0.1 3
//@ in int 64*2 0 48
//@ value int 64
//@ tolerance 1e-10
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define PRIMITIVES 3

typedef struct {
  double centre[3];
  double exponent[PRIMITIVES];
  double coefficient[PRIMITIVES];
} Shell;

static double boys0(double t) {
  if (t < 1e-8) return 1.0 - t / 3.0;
  if (t > 36.0) return 0.5 * sqrt(M_PI / t);
  return 0.5 * sqrt(M_PI / t) * erf(sqrt(t));
}

__kernel void run(__global double *integrals, __global const Shell *shells,
                  __global const int2 *pairs, int count) {
  const int bra = get_global_id(1), ket = get_global_id(0);
  if (ket > bra) return;
  const Shell a = shells[pairs[bra].x], b = shells[pairs[bra].y];
  const Shell c = shells[pairs[ket].x], d = shells[pairs[ket].y];
  const double3 A = vload3(0, a.centre), B = vload3(0, b.centre);
  const double3 C = vload3(0, c.centre), D = vload3(0, d.centre);
  const double ab2 = dot(A - B, A - B), cd2 = dot(C - D, C - D);
  double sum = 0.0;
  for (int i = 0; i < PRIMITIVES; i++)
    for (int j = 0; j < PRIMITIVES; j++) {
      const double p = a.exponent[i] + b.exponent[j];
      const double3 P = (a.exponent[i] * A + b.exponent[j] * B) / p;
      const double kab =
          a.coefficient[i] * b.coefficient[j] * exp(-a.exponent[i] * b.exponent[j] / p * ab2);
      for (int k = 0; k < PRIMITIVES; k++)
        for (int l = 0; l < PRIMITIVES; l++) {
          const double q = c.exponent[k] + d.exponent[l];
          const double3 PQ = P - (c.exponent[k] * C + d.exponent[l] * D) / q;
          const double kcd =
              c.coefficient[k] * d.coefficient[l] * exp(-c.exponent[k] * d.exponent[l] / q * cd2);
          sum += kab * kcd / (p * q * sqrt(p + q)) * boys0(p * q / (p + q) * dot(PQ, PQ));
        }
    }
  sum *= 2.0 * pow(M_PI, 2.5);
  integrals[bra * count + ket] = sum;
  integrals[ket * count + bra] = sum;
}
