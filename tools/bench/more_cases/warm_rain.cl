// Kessler's warm-rain scheme for each column of a weather model: fall, collection and condensation.
//@ global 64 16
//@ inout float 64*16*40 275 300
//@ inout float 64*16*40 0.002 0.018
//@ inout float 64*16*40 0 0.002
//@ inout float 64*16*40 0 0.003
//@ out float 64*16
//@ sorted float 40 0.5 1.2
//@ value int 40
//@ value float 10
//@ value float 250
//@ tolerance 1e-4
#define AT(i, j, k) (((k) * ny + (j)) * nx + (i))
#define LATENT_HEAT 2.5e6f
#define CP 1004.0f
#define R_DRY 287.0f

// Level 0 is the top of the column.
__kernel void run(__global float *temperature, __global float *vapour, __global float *cloud,
                  __global float *rain, __global float *surface_rain, __constant float *density,
                  int nz, float dt, float dz) {
  const int i = get_global_id(0), j = get_global_id(1);
  const int nx = get_global_size(0), ny = get_global_size(1);
  float inflow = 0.0f;
  for (int k = 0; k < nz; k++) {
    const float rho = density[k];
    float t = temperature[AT(i, j, k)], qv = vapour[AT(i, j, k)];
    float qc = cloud[AT(i, j, k)], qr = rain[AT(i, j, k)];

    const float speed = 36.34f * pow(0.001f * rho * qr, 0.1364f) * sqrt(density[nz - 1] / rho);
    const float outflow = rho * qr * fmin(speed, dz / dt);
    qr = fmax(qr + dt * (inflow - outflow) / (rho * dz), 0.0f);
    inflow = outflow;

    const float converted = qc > 0.001f ? 0.001f * dt * (qc - 0.001f) : 0.0f;
    const float collected = qc - (qc - converted) / (1.0f + 2.2f * dt * pow(qr, 0.875f));
    qc -= collected;
    qr += collected;

    const float saturated = 380.0f / (rho * R_DRY * t) * exp(17.27f * (t - 273.0f) / (t - 36.0f));
    const float slope = 4093.0f * LATENT_HEAT / (CP * (t - 36.0f) * (t - 36.0f));
    float condensed = fmax((qv - saturated) / (1.0f + saturated * slope), -qc);
    qc += condensed;
    if (qv < saturated && qr > 0.0f) {
      const float rate = 0.001f * (1.0f - qv / saturated) * pow(rho * qr, 0.525f);
      const float evaporated = fmin(rate * dt, qr);
      qr -= evaporated;
      condensed -= evaporated;
    }
    temperature[AT(i, j, k)] = t + LATENT_HEAT / CP * condensed;
    vapour[AT(i, j, k)] = qv - condensed;
    cloud[AT(i, j, k)] = qc;
    rain[AT(i, j, k)] = qr;
  }
  surface_rain[j * nx + i] = inflow * dt;
}
