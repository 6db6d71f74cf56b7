// RUN: %weft explain '%s' --arch avx2 | FileCheck '%s'

// CHECK-LABEL: kernel 'append' has
// CHECK-NOT: may wait
kernel void append(global uint *list, global uint *count, global const uint *ends) {
  for (uint i = 0; i < ends[get_global_id(0)]; ++i)
    if (i * i % 1000 == 1) {
      uint slot = atomic_inc(count);
      if (slot < 64) list[slot] = i;
    }
}

// CHECK-LABEL: kernel 'through_a_branch' has
// CHECK-NEXT: may wait
kernel void through_a_branch(global uint *flag, global uint *out) {
  for (uint i = get_global_id(0); i < 1000;)
    if (atomic_or(flag, 0)) out[i++] = 1;
}

// CHECK-LABEL: kernel 'through_memory' has
// CHECK-NEXT: may wait
kernel void through_memory(global uint *flag, global uint *done, int other) {
  while (!done[get_global_id(0)])
    if (atomic_or(flag, 0)) done[get_global_id(0) + other] = 1;
}
