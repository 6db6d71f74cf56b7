// Atomics, fences, barriers, asynchronous copies and printf.

#define LEGACY(f, p)                                                                               \
  sum += f##add(p, 2) + f##sub(p, 3) + f##xchg(p, 4) + f##inc(p) + f##dec(p) + f##min(p, 5) +      \
         f##max(p, 6) + f##and(p, 7) + f##or(p, 8) + f##xor(p, 9) + f##cmpxchg(p, 1, 2);

kernel void legacy(global int *g, local uint *l, global ulong *gl, local long *ll,
                   global float *f) {
  long sum = atomic_xchg(f, 1.0f);
  LEGACY(atomic_, g) LEGACY(atomic_, l) LEGACY(atom_, gl) LEGACY(atom_, ll)
  mem_fence(CLK_GLOBAL_MEM_FENCE), read_mem_fence(*g), write_mem_fence(CLK_LOCAL_MEM_FENCE);
  *gl = sum;
}

// The order and scope are not known, so there is code for each.
#define C11(p, T)                                                                                  \
  {                                                                                                \
    T seen = atomic_load_explicit(p, order, scope);                                                \
    atomic_compare_exchange_strong_explicit(p, &seen, 1, order, memory_order_relaxed, scope);      \
    atomic_store_explicit(p, atomic_exchange_explicit(p, seen, order, scope), order, scope);       \
  }

kernel void ordered(global atomic_int *g, local atomic_ulong *l, global atomic_float *f,
                    global atomic_double *d, global atomic_flag *flag, int order, int scope) {
  C11(g, int) C11(l, ulong) C11(f, float) C11(d, double)
  if (atomic_flag_test_and_set_explicit(flag, order, scope))
    atomic_flag_clear_explicit(flag, order, scope);
  atomic_fetch_min_explicit(l, 3, order, scope);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, scope);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, scope);
}

kernel void copies(global float3 *g, local float3 *l, int n) {
  event_t events[8];
  for (int i = 0; i < n; ++i) events[i] = async_work_group_copy(l + i * n, g + i * n, n, 0);
  wait_group_events(n, events);
  prefetch(g, n);
  event_t last = async_work_group_strided_copy(g, l, n, 2, events[n - 1]);
  wait_group_events(1, &last);
}

kernel void prints(global int *p, local int *l, constant char *text, float4 v, char3 c) {
  int own = *p;
  *p = printf("%d %s %s %f %v4hlf %v3hhd %p %p %p\n", own, "a", text, 1.5, v, c, p, l, &own);
}
