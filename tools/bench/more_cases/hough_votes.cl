// Votes for the straight lines through a list of edge points, one group for each angle.
//@ global 180*256
//@ local 256
//@ out int 180*2051
//@ in ushort 24000 0 512
//@ scratch int 2051
//@ value int 12000
//@ value int 2049
//@ value float 0.01745329
//@ tolerance 1e-3
__kernel void run(__global int *accum, __global const ushort2 *points, __local int *votes,
                  int count, int rho_count, float theta_step) {
  const int angle = get_group_id(0), lid = get_local_id(0), size = get_local_size(0);
  // A row has an empty cell at each end, for the search for peaks that follows.
  for (int i = lid; i < rho_count + 2; i += size) votes[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  float c;
  const float s = sincos(angle * theta_step, &c);
  const int shift = (rho_count - 1) / 2;
  for (int i = lid; i < count; i += size) {
    const ushort2 p = points[i];
    int rho = convert_int_rte(mad((float)p.x, c, p.y * s)) + shift;
    atomic_inc(votes + rho + 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  __global int *row = accum + mul24(angle, rho_count + 2);
  for (int i = lid; i < rho_count + 2; i += size) row[i] = votes[i];
}
