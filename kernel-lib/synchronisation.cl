// Barriers. Each orders all memory, whatever its flags name.

#include "builtin.h"

__attribute__((convergent)) void __weft_barrier(void);

BUILTIN void barrier(cl_mem_fence_flags) { __weft_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags) { __weft_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags, memory_scope scope) {
  const bool reachesOtherGroups = scope > memory_scope_work_group;
  if (reachesOtherGroups) __atomic_thread_fence(memory_order_release);
  __weft_barrier();
  if (reachesOtherGroups) __atomic_thread_fence(memory_order_acquire);
}

/// Each work-item has done its share of a copy by the time it waits.
BUILTIN void __wait_for_copies(void) { __weft_barrier(); }
