// Computes the energy of each periodic torsion in a molecule and the forces on its four atoms.
//@ global 200064
//@ local 64
//@ out float 3200048
//@ in float 240400 -5 5
//@ in int 200003 0 60000
//@ in uchar 200003 0 31
//@ in float 64 0.2 3
//@ value int 200003
//@ tolerance 1e-3
kernel void run(global float4 *forces, global const float4 *atoms, global const int *first_atom,
                global const uchar *kinds, constant float2 *parameters, int torsions) {
  int t = get_global_id(0);
  if (t >= torsions) return;
  int a = first_atom[t], kind = kinds[t];
  float3 b1 = atoms[a + 1].xyz - atoms[a].xyz;
  float3 b2 = atoms[a + 2].xyz - atoms[a + 1].xyz;
  float3 b3 = atoms[a + 3].xyz - atoms[a + 2].xyz;
  float3 m = cross(b1, b2), n = cross(b2, b3);
  float axis = length(b2);
  float angle = atan2(axis * dot(b1, n), dot(m, n));
  float stiffness = parameters[kind].x, period = 1 + kind % 3;
  float cosine, sine = sincos(period * angle - parameters[kind].y, &cosine);
  float torque = stiffness * period * sine;
  float3 f0 = -torque * axis / fmax(dot(m, m), 1e-2f) * m;
  float3 f3 = torque * axis / fmax(dot(n, n), 1e-2f) * n;
  float3 shear = (dot(b3, b2) * f3 - dot(b1, b2) * f0) / (axis * axis);
  float share = 0.25f * stiffness * (1 + cosine);
  forces[t] = (float4)(f0, share);
  forces[t + torsions] = (float4)(shear - f0, share);
  forces[t + 2 * torsions] = (float4)(-shear - f3, share);
  forces[t + 3 * torsions] = (float4)(f3, share);
}
