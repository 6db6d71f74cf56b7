#pragma once

#include "common/synchronisation.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

/// Barriers that the source does not have. They only change the order in which work is done.
namespace weft {

/// False if lines would be printed out of order, a lock could be held across the barrier, or the
/// private arrays, of which each work-item would then need its own, exceed `privateBytes`.
bool mayAddBarriers(const llvm::Function &kernel, const llvm::LoopInfo &loops,
                    uint64_t privateBytes);

} // namespace weft
