// Counts the solutions of the N-queens puzzle by backtracking from each placing of the first rows.
//@ global 20736
//@ out uint 20736
//@ value int 12
//@ value int 4
//@ tolerance 0
kernel void run(global uint *solutions, int n, int fixed_rows) {
  const uint board = (1u << n) - 1;
  uint code = get_global_id(0), columns = 0, left = 0, right = 0;
  for (int row = 0; row < fixed_rows; row++, code /= n) {
    uint queen = 1u << code % n;
    if (queen & (columns | left | right)) {
      solutions[get_global_id(0)] = 0;
      return;
    }
    columns |= queen;
    left = (left | queen) << 1;
    right = (right | queen) >> 1;
  }
  uint4 saved[16];
  uint found = 0, open = board & ~(columns | left | right);
  int depth = 0;
  for (;;) {
    if (open) {
      uint queen = open & -open;
      open ^= queen;
      if ((columns | queen) == board) {
        found++;
        continue;
      }
      saved[depth++] = (uint4)(columns, left, right, open);
      columns |= queen;
      left = (left | queen) << 1;
      right = (right | queen) >> 1;
      open = board & ~(columns | left | right);
    } else {
      if (depth == 0) break;
      uint4 s = saved[--depth];
      columns = s.x, left = s.y, right = s.z, open = s.w;
    }
  }
  solutions[get_global_id(0)] = found;
}
