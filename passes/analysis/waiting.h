#pragma once

#include "weft/driver/target.h"

#include <llvm/Analysis/LoopInfo.h>

namespace weft {

/// The loops of a function in normal form that may wait for another work-item: those whose number
/// of iterations may depend on what they see of others, through values, branches or memory.
///
///     while (atomic_xchg(lock, 1)) {}                              // may wait
///     for (i = id; i < n; i += size) if (hit(i)) list[atomic_inc(count)] = i;   // does not
///
/// Any other loop ends whatever the others do, so it may run in lock-step with them.
llvm::SmallVector<const llvm::Loop *> findWaitingLoops(const llvm::LoopInfo &loops,
                                                       const Variant &variant);

} // namespace weft
