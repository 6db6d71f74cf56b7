// Scans chunks of comma-separated text on a CPU, counting records and fields and summing numbers.
//@ global 64
//@ local 1
//@ out ulong 192
//@ in uchar 3000017 32 62
//@ value int 3000017
//@ tolerance 0
typedef enum { FIELD_START, NUMBER, TEXT, QUOTED } State;

kernel void run(global ulong *totals, global const uchar *text, int bytes) {
  const int chunk = get_global_id(0), chunks = get_global_size(0);
  const int span = (bytes + chunks - 1) / chunks;
  global const uchar *p = text + min(chunk * span, bytes);
  global const uchar *end = text + min((chunk + 1) * span, bytes);
  ulong records = 0, fields = 0, sum = 0, number = 0;
  State state = FIELD_START;
  while (p < end) {
    uchar c = *p++;
    if (state == QUOTED) {
      if (c == '"') state = TEXT;
      continue;
    }
    switch (c) {
      case ';':
        records++;  // A record's end is also a field's.
      case ',':
        fields++;
        if (state == NUMBER) sum += number;
        number = 0;
        state = FIELD_START;
        break;
      case '"':
        state = state == FIELD_START ? QUOTED : TEXT;
        break;
      case ' ':
        break;
      default:
        if (c >= '0' && c <= '9' && state != TEXT) {
          number = number * 10 + (c - '0');
          state = NUMBER;
        } else {
          state = TEXT;
        }
    }
  }
  totals[3 * chunk] = records;
  totals[3 * chunk + 1] = fields;
  totals[3 * chunk + 2] = sum;
}
