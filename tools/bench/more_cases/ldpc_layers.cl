// Decodes quasi-cyclic LDPC codewords by layered min-sum on 8-bit beliefs, a group for each.
//@ global 128*96
//@ local 96
//@ inout char 128*2304 -40 41
//@ in uchar 48 0 96
//@ in uchar 48 0 4
//@ value int 5
//@ tolerance 0
#define Z 96
#define COLUMNS 24
#define LAYERS 8
#define DEGREE 6

// Edge e of a layer goes to one of the four block columns from 4 * e on, so no two edges collide.
kernel void run(global char *codewords, constant uchar *shifts, constant uchar *columns,
                int iterations) {
  local char belief[COLUMNS * Z];
  local char messages[LAYERS][DEGREE][Z];
  const int z = get_local_id(0);
  global char *word = codewords + get_group_id(0) * COLUMNS * Z;
  for (int c = 0; c < COLUMNS; c++) belief[c * Z + z] = word[c * Z + z];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int iteration = 0; iteration < iterations; iteration++) {
    for (int layer = 0; layer < LAYERS; layer++) {
      int address[DEGREE];
      char incoming[DEGREE];
      int least = 127, second = 127, least_at = 0, negative = 0;
      for (int e = 0; e < DEGREE; e++) {
        const int edge = layer * DEGREE + e;
        address[e] = (4 * e + columns[edge]) * Z + (z + shifts[edge]) % Z;
        const char old = iteration ? messages[layer][e][z] : 0;
        incoming[e] = sub_sat(belief[address[e]], old);
        const int size = abs(incoming[e]);
        negative ^= incoming[e] < 0;
        if (size < least) {
          second = least;
          least = size;
          least_at = e;
        } else if (size < second) {
          second = size;
        }
      }
      for (int e = 0; e < DEGREE; e++) {
        const int size = (3 * (e == least_at ? second : least)) >> 2;
        const char message = negative ^ (incoming[e] < 0) ? -size : size;
        messages[layer][e][z] = message;
        belief[address[e]] = add_sat(incoming[e], message);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  for (int c = 0; c < COLUMNS; c++) word[c * Z + z] = belief[c * Z + z];
}
