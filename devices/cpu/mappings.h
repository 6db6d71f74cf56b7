#pragma once

#include <cstddef>

namespace weft::cpu {

inline constexpr size_t hugePage = size_t{2} << 20;

/// Anonymous memory of this many huge pages, aligned only to a small one, with any contents. Null
/// if the system has none.
///
/// Array libraries make a buffer for each result, and the system takes longer to clear its pages
/// than most kernels take to fill them. So the last few mappings that were given back are used
/// again.
void *takeMapping(size_t hugePages);

/// The system may take the pages of a mapping that is kept, if it runs short.
void giveBackMapping(void *start, size_t hugePages);

} // namespace weft::cpu
