// Mixing stereo samples in fixed point, with saturation.
//@ global 1048576
//@ out short 2097152
//@ in short 2097152 -30000 30000
//@ in short 2097152 -30000 30000
//@ value int 21000
//@ tolerance 0
kernel void run(global short2 *mixed, global const short2 *a, global const short2 *b, int gain) {
  size_t i = get_global_id(0);
  mixed[i] = add_sat(a[i], convert_short2_sat(convert_int2(b[i]) * gain >> 15));
}
