// One step of a nine-speed lattice Boltzmann model, with the speeds of a cell side by side.
//@ global 512 256
//@ local 32 4
//@ out float 1179648
//@ in float 1179648 0.05 0.2
typedef struct { float f[9]; } Cell;
constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
kernel void run(global Cell *to, global const Cell *from) {
  int x = get_global_id(0), y = get_global_id(1);
  float f[9], density = 0, u = 0, v = 0;
  for (int k = 0; k < 9; ++k) {
    f[k] = from[((y - cy[k]) & 255) * 512 + ((x - cx[k]) & 511)].f[k];
    density += f[k], u += cx[k] * f[k], v += cy[k] * f[k];
  }
  u /= density, v /= density;
  for (int k = 0; k < 9; ++k) {
    float along = cx[k] * u + cy[k] * v, weight = k == 0 ? 4.0f / 9 : k < 5 ? 1.0f / 9 : 1.0f / 36;
    float rest = weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (u * u + v * v));
    to[y * 512 + x].f[k] = f[k] + 1.2f * (rest - f[k]);
  }
}
