// The work-item functions that are not primitives of the compiler.

#include "builtin.h"

HELPER size_t offsetId(uint dimension) {
  return get_global_id(dimension) - get_global_offset(dimension);
}

BUILTIN size_t get_global_linear_id(void) {
  return (offsetId(2) * get_global_size(1) + offsetId(1)) * get_global_size(0) + offsetId(0);
}

BUILTIN size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

/// The number of work-items in this group, for the asynchronous copies.
BUILTIN size_t __local_linear_size(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}
