// A 64-bit generator: long multiplies and shifts.
//@ global 65536
//@ local 64
//@ out uint 65536
//@ value int 128
//@ tolerance 0
kernel void run(global uint *inside, int draws) {
  ulong state = get_global_id(0) * 0x632BE59BD9B4E019ul;
  uint count = 0;
  for (int i = 0; i < draws; ++i) {
    ulong z = state += 0x9E3779B97F4A7C15ul;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ul;
    z = (z ^ z >> 27) * 0x94D049BB133111EBul;
    ulong x = z >> 33, y = z & 0x7FFFFFFF;
    count += x * x + y * y < 1ul << 62;
  }
  inside[get_global_id(0)] = count;
}
