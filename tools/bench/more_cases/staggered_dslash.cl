// Applies the staggered Dirac operator of lattice QCD: 3x3 complex links times colour vectors.
//@ global 32768
//@ local 128
//@ out double 32768*6
//@ in double 32768*6 -1 1
//@ in double 32768*72 -0.6 0.6
//@ value int 16
//@ value int 8
//@ value double 0.05
//@ tolerance 1e-12
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct { double re, im; } Complex;
typedef struct { Complex c[3]; } Vector;
typedef struct { Complex e[3][3]; } Matrix;

Vector times(const Matrix u, const Vector v) {
  Vector out;
  for (int i = 0; i < 3; i++) {
    double re = 0, im = 0;
    for (int j = 0; j < 3; j++) {
      re += u.e[i][j].re * v.c[j].re - u.e[i][j].im * v.c[j].im;
      im += u.e[i][j].re * v.c[j].im + u.e[i][j].im * v.c[j].re;
    }
    out.c[i] = (Complex){re, im};
  }
  return out;
}

Matrix adjoint(const Matrix u) {
  Matrix out;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) out.e[i][j] = (Complex){u.e[j][i].re, -u.e[j][i].im};
  return out;
}

void add_scaled(Vector *sum, double by, const Vector v) {
  for (int i = 0; i < 3; i++) {
    sum->c[i].re += by * v.c[i].re;
    sum->c[i].im += by * v.c[i].im;
  }
}

kernel void run(global Vector *out, global const Vector *in, global const Matrix *links, int ns,
                int nt, double mass) {
  const int site = get_global_id(0);
  const int extent[4] = {ns, ns, ns, nt};
  Vector sum = {{{0, 0}, {0, 0}, {0, 0}}};
  add_scaled(&sum, mass, in[site]);
  int stride = 1, parity = 0;
  for (int mu = 0; mu < 4; mu++) {
    const int n = extent[mu], x = site / stride % n;
    const int ahead = site + ((x + 1) % n - x) * stride;
    const int behind = site + ((x + n - 1) % n - x) * stride;
    const double eta = parity & 1 ? -0.5 : 0.5;
    add_scaled(&sum, eta, times(links[4 * site + mu], in[ahead]));
    add_scaled(&sum, -eta, times(adjoint(links[4 * behind + mu]), in[behind]));
    parity += x;
    stride *= n;
  }
  out[site] = sum;
}
