#pragma once

#include "common/synchronisation.h"
#include "weft/driver/target.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

/// Barriers that the source does not have. They only change the order in which work is done.
namespace weft {

/// Whether work-items must run in the order of their ids, each to its next barrier: they print, or
/// a loop may wait for an earlier one or for a lock.
bool dependsOnOrder(const llvm::Function &kernel, const llvm::LoopInfo &loops,
                    const Variant &variant);

/// False if the kernel depends on order, or its private arrays, of which each work-item would then
/// need its own, exceed `privateBytes`.
bool mayAddBarriers(const llvm::Function &kernel, const llvm::LoopInfo &loops,
                    uint64_t privateBytes, const Variant &variant);

} // namespace weft
