// Solves for each bond's yield from its price, then works out its duration and convexity.
//@ global 8192
//@ local 64
//@ out double 24000
//@ in double 8000 85 115
//@ in double 8000 0.01 0.08
//@ in int 8000 400 10950
//@ in uchar 8000 0 2
//@ value int 8000
//@ tolerance 1e-8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
  double coupon, first;  // A payment, and the part of a period until the next.
  int payments, per_year;
} Bond;

typedef struct {
  double yield, duration, convexity;
} Risk;

double present_value(const Bond *bond, double yield, double *slope, double *curve) {
  const double growth = 1.0 + yield / bond->per_year, h = 1.0 / (growth * bond->per_year);
  double value = 0.0;
  *slope = *curve = 0.0;
  for (int k = 0; k < bond->payments; k++) {
    const double t = bond->first + k;
    const double cash = bond->coupon + (k == bond->payments - 1 ? 100.0 : 0.0);
    const double worth = cash * pow(growth, -t);
    value += worth;
    *slope -= worth * t * h;
    *curve += worth * t * (t + 1.0) * h * h;
  }
  return value;
}

__kernel void run(__global Risk *risks, __global const double *prices,
                  __global const double *rates, __global const int *days_left,
                  __global const uchar *half_yearly, int count) {
  const int i = get_global_id(0);
  if (i >= count) return;
  Bond bond;
  bond.per_year = half_yearly[i] ? 2 : 1;
  const int period = 360 / bond.per_year;
  bond.payments = days_left[i] / period + 1;
  bond.first = (double)(days_left[i] % period) / period;
  bond.coupon = 100.0 * rates[i] / bond.per_year;
  const double dirty = prices[i] + bond.coupon * (1.0 - bond.first);

  double yield = rates[i], slope, curve, change;
  int steps = 0;
  do {
    change = (present_value(&bond, yield, &slope, &curve) - dirty) / slope;
    yield -= change;
  } while (fabs(change) > 1e-10 && ++steps < 50);
  risks[i].yield = yield;
  risks[i].duration = -slope / dirty;
  risks[i].convexity = curve / dirty;
}
