// RUN: %weft compile '%s' --arch avx2 --local-size 64 --emit prepared -DCALLS=FOUR | FileCheck '%s' --check-prefix=SHORT
// RUN: %weft compile '%s' --arch avx2 --local-size 64 --emit prepared -DCALLS=MANY | FileCheck '%s' --check-prefix=LONG

// A large function stays a call only in a kernel that its copies would make long.
// SHORT-NOT: @mix
// LONG-COUNT-64: call {{.*}} @mix(
#define FOUR(s) s s s s
#define MANY(s) FOUR(FOUR(FOUR(s)))
uint mix(uint x, uint key) {
  MANY(x = (x ^ x >> 7) * 9 + key;)
  return x;
}

kernel void scramble(global uint *p, uint key) {
  uint x = p[get_global_id(0)];
  CALLS(x = mix(x, key++);)
  p[get_global_id(0)] = x;
}
