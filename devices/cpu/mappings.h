#pragma once

#include "kept_blocks.h"

namespace weft::cpu {

inline constexpr size_t hugePage = size_t{2} << 20;

/// Anonymous memory of this many huge pages, aligned only to a small one. It holds zeros, or what
/// `context` left in it. Its start is null if the system has none.
Block takeMapping(size_t hugePages, uint64_t context);

/// The system may take the pages of a mapping that is kept, if it runs short.
void giveBackMapping(Block mapping);

} // namespace weft::cpu
