// DEFINE: %{explain} = %weft explain '%s' --arch avx2
// RUN: %{explain} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=retry-loops %{explain} | FileCheck '%s' --check-prefix=OFF

// CHECK-LABEL: kernel 'sum' has
// CHECK: work-items at once
// CHECK: retries a compare-and-swap
// OFF: kernel 'sum' has
// OFF-NEXT: may wait
kernel void sum(volatile global uint *p, global const float *in) {
  float v = exp(in[get_global_id(0)]);
  uint seen;
  do seen = *p;
  while (atomic_cmpxchg(p, seen, as_uint(as_float(seen) + v)) != seen);
}

// CHECK-LABEL: kernel 'largest' has
// CHECK: work-items at once
// CHECK: retries a compare-and-swap
kernel void largest(volatile global uint *p, global const float *in) {
  float v = exp(in[get_global_id(0)]);
  for (uint old = *p, seen; as_float(old) < v; old = seen)
    if ((seen = atomic_cmpxchg(p, old, as_uint(v))) == old) break;
}

// This one expects a value that it has not seen, and so takes a lock.
// CHECK-LABEL: kernel 'lock' has
// CHECK-NEXT: may wait
kernel void lock(volatile global uint *p) {
  uint seen;
  do seen = *p & ~1;
  while (atomic_cmpxchg(p, seen, seen | 1) != seen);
  *p = seen + 2;
}
