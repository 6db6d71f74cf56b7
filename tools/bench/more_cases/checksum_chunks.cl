// CRC-32 of one chunk for each group of one work-item.
//@ global 512
//@ local 1
//@ out uint 512
//@ in uchar 2097152 0 256
//@ in uint 256 0 4294967295
//@ tolerance 0
kernel void run(global uint *sums, global const uchar *data, constant uint *table) {
  global const uchar *chunk = data + get_global_id(0) * 4096;
  uint crc = ~0u;
  for (int i = 0; i < 4096; ++i) crc = table[(crc ^ chunk[i]) & 255] ^ crc >> 8;
  sums[get_global_id(0)] = ~crc;
}
