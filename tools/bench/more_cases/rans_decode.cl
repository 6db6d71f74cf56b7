// Decodes independent streams of an rANS entropy coder, with a symbol table built in local memory.
//@ global 4096
//@ local 64
//@ out uchar 4096*256
//@ in ushort 4096*260 0 65536
//@ sorted ushort 63 1 4032
//@ value int 256
//@ value int 260
//@ tolerance 0
#define SCALE_BITS 12
#define SYMBOLS 64
#define LOWER (1u << 16)

// A group has one work-item for each symbol.
kernel void run(global uchar *output, global const ushort *streams, global const ushort *cuts,
                int count, int capacity) {
  local uchar symbol_of[1 << SCALE_BITS];
  local ushort starts[SYMBOLS], frequencies[SYMBOLS];
  const int lid = get_local_id(0), stream = get_global_id(0);
  // Adding the symbol's number leaves each symbol at least one slot.
  const int begin = lid == 0 ? 0 : cuts[lid - 1] + lid;
  const int end = lid == SYMBOLS - 1 ? 1 << SCALE_BITS : cuts[lid] + lid + 1;
  starts[lid] = begin;
  frequencies[lid] = end - begin;
  for (int slot = begin; slot < end; slot++) symbol_of[slot] = lid;
  barrier(CLK_LOCAL_MEM_FENCE);

  global const ushort *in = streams + stream * capacity;
  global uchar *out = output + stream * count;
  uint state = ((uint)in[0] << 16 | in[1]) | LOWER;
  in += 2;
  for (int i = 0; i < count; i++) {
    const uint slot = state & ((1 << SCALE_BITS) - 1);
    const uchar symbol = symbol_of[slot];
    out[i] = symbol;
    state = frequencies[symbol] * (state >> SCALE_BITS) + slot - starts[symbol];
    if (state < LOWER) state = state << 16 | *in++;
  }
}
