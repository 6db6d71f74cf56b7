// Filters order lines by date, then sums their quantities and prices by status in each work-group.
//@ global 32768
//@ local 256
//@ out uint 6144
//@ in ushort 1999993 0 2500
//@ in uchar 1999993 0 11
//@ in uchar 1999993 1 50
//@ in int 1999993 900 100000
//@ in uchar 1999993 0 10
//@ value int 400
//@ value int 1500
//@ value int 1999993
//@ tolerance 0
#define STATUSES 12
enum { COUNT, QUANTITY, GROSS, NET, FIELDS };

__kernel void run(__global uint *partials, __global const ushort *ship_day,
                  __global const uchar *status, __global const uchar *quantity,
                  __global const int *cents, __global const uchar *discount, int first_day,
                  int last_day, int rows) {
  __local uint totals[STATUSES * FIELDS];
  const int lid = get_local_id(0);
  if (lid < STATUSES * FIELDS) totals[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = get_global_id(0); row < rows; row += get_global_size(0)) {
    if (ship_day[row] >= first_day && ship_day[row] <= last_day) {
      __local uint *slot = totals + status[row] * FIELDS;
      atomic_inc(slot + COUNT);
      atomic_add(slot + QUANTITY, quantity[row]);
      atomic_add(slot + GROSS, cents[row]);
      atomic_add(slot + NET, (uint)((long)cents[row] * (100 - discount[row]) / 100));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < STATUSES * FIELDS) partials[get_group_id(0) * STATUSES * FIELDS + lid] = totals[lid];
}
