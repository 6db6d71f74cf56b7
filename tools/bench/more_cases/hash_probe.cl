// Look-ups in a table with linear probing.
//@ global 524288
//@ local 256
//@ out int 524288
//@ in uint 524288 0 64
//@ in uint 65536 0 4
//@ tolerance 0
kernel void run(global int *found, global const uint *keys, global const uint *table) {
  uint key = keys[get_global_id(0)], slot = (key + (uint)get_global_id(0)) * 2654435761u >> 16;
  while (table[slot] != 0 && table[slot] != key) slot = (slot + 1) & 65535;
  found[get_global_id(0)] = slot;
}
